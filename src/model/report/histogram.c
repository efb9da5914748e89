#include "model/report/histogram.h"

#include "base/parallel.h"
#include "model/report/branch_history.h"

/* The row that a code tuple had last. Neighbouring tallies mostly share their sample tuple. */
struct recent_row {
	struct row *row;
	uint32_t sample_tuple;
	uint32_t visit; /* The last tally here, which counts once however deep it recurses. */
};

struct histogram_builder {
	struct histogram *histogram;
	struct table rows;
	struct recent_row *recent; /* By code tuple. */
	uint32_t visit;
};

static const struct key_value *tuple_value(const struct key_tuples *tuples, uint32_t number,
					   const struct sort_key *key)
{
	size_t i = 0;

	while (tuples->keys.items[i] != key)
		i++;
	return tuples->all.items[number]->values[i];
}

static struct row *add_row(struct histogram *histogram, uint32_t sample_tuple, uint32_t code_tuple)
{
	const struct path_table *paths = &histogram->paths;
	const struct key_list *keys = &histogram->split_keys;
	const struct tally *tally = paths->sample_tuples.all.items[sample_tuple]->first.tally;
	struct row *row =
		arena_alloc(&histogram->arena,
			    sizeof(*row) + histogram->settings.event_count * sizeof(struct sums));

	row->number = (uint32_t)histogram->rows_by_number.count;
	row->site = paths->code_tuples.all.items[code_tuple]->first.site;
	row->task = histogram->profile->tasks.items[tally->task];
	if (paths->part_count)
		row->parts = arena_alloc(&histogram->arena, histogram->settings.event_count *
								    paths->part_count *
								    sizeof(uint64_t));
	if (histogram->profile->holds_history)
		row->branches = ARENA_NEW(&histogram->arena, struct branch_sums);
	row->values = arena_alloc(&histogram->arena, keys->count * sizeof(struct key_value *));
	for (size_t i = 0; i < keys->count; i++)
		row->values[i] =
			key_is_of_code(keys->items[i])
				? tuple_value(&paths->code_tuples, code_tuple, keys->items[i])
				: tuple_value(&paths->sample_tuples, sample_tuple, keys->items[i]);
	vector_push(&histogram->rows_by_number, row);
	vector_push(&histogram->rows, row);
	return row;
}

/* NULL if the code tuple is not selected, or the tally at hand has been counted for it. */
static inline struct row *visit_row(struct histogram_builder *builder, uint32_t sample_tuple,
				    uint32_t code_tuple)
{
	struct recent_row *recent = &builder->recent[code_tuple];
	uint64_t key = (uint64_t)sample_tuple << 32 | code_tuple;

	if (code_tuple == TUPLE_UNSELECTED || recent->visit == builder->visit)
		return NULL;
	recent->visit = builder->visit;
	if (recent->row && recent->sample_tuple == sample_tuple)
		return recent->row;
	recent->sample_tuple = sample_tuple;
	recent->row = table_get(&builder->rows, key);
	if (!recent->row) {
		recent->row = add_row(builder->histogram, sample_tuple, code_tuple);
		table_put(&builder->rows, key, recent->row);
	}
	return recent->row;
}

static void add_own_sums(struct sums *sums, const struct path_tally *path_tally)
{
	sums->of[SUM_SAMPLES] += path_tally->samples;
	sums->of[SUM_PERIOD] += path_tally->period;
	sums->of[SUM_OVERHEAD] += path_tally->period;
	sums->of[SUM_LATENCY] += path_tally->latency;
	if (path_tally->mode == CPU_MODE_KERNEL)
		sums->of[SUM_KERNEL] += path_tally->period;
	else if (path_tally->mode == CPU_MODE_USER)
		sums->of[SUM_USER] += path_tally->period;
	else if (path_tally->mode == CPU_MODE_GUEST_KERNEL)
		sums->of[SUM_GUEST_KERNEL] += path_tally->period;
	else if (path_tally->mode == CPU_MODE_GUEST_USER)
		sums->of[SUM_GUEST_USER] += path_tally->period;
}

static void add_to_row(struct row *row, const struct path_tally *path_tally, uint32_t frames_left)
{
	row->sums[path_tally->event].of[SUM_CHILDREN] += path_tally->period;
	row->sums[path_tally->event].of[SUM_LATENCY_CHILDREN] += path_tally->latency;
	if (path_tally->event == 0) {
		row->occurrence_count++;
		row->depth = MAX(row->depth, frames_left);
	}
}

static void sum_path_tally(struct histogram_builder *builder, const struct path_tally *path_tally)
{
	const struct path_table *paths = &builder->histogram->paths;
	const uint32_t *code_tuples = paths->path_tuples + path_tally->path;
	uint32_t length = path_length(paths->path_sites + path_tally->path);
	struct row *row;

	builder->visit++;
	row = visit_row(builder, path_tally->sample_tuple, path_tally->leaf_tuple);
	if (row) {
		add_own_sums(&row->sums[path_tally->event], path_tally);
		add_to_row(row, path_tally, length);
		for (size_t i = 0; i < paths->part_count; i++)
			row->parts[path_tally->event * paths->part_count + i] +=
				path_tally->parts[i];
		if (row->branches && path_tally->event == 0)
			history_add_all(paths, path_tally, row->branches);
	}
	for (uint32_t i = 0; i < length; i++) {
		row = visit_row(builder, path_tally->sample_tuple, code_tuples[i]);
		if (row)
			add_to_row(row, path_tally, length - i);
	}
}

/* The sampled function gets the whole path, and a caller the part from where it is first met. */
static void list_path_tally(struct histogram_builder *builder, const struct path_tally *path_tally,
			    uint32_t index)
{
	const struct path_table *paths = &builder->histogram->paths;
	struct row *row;

	builder->visit++;
	row = visit_row(builder, path_tally->sample_tuple, path_tally->leaf_tuple);
	if (row)
		row->occurrences[row->occurrence_count++] =
			(struct occurrence){ index, path_tally->path };
	for (uint32_t at = path_tally->path; paths->path_sites[at] != PATH_END; at++) {
		row = visit_row(builder, path_tally->sample_tuple, paths->path_tuples[at]);
		if (row)
			row->occurrences[row->occurrence_count++] =
				(struct occurrence){ index, at };
	}
}

static void make_room_for_occurrences(struct histogram *histogram)
{
	bool is_wanted = histogram->settings.call_graphs;

	vector_for_each(item, &histogram->rows) {
		struct row *row = *item;

		if (is_wanted)
			row->occurrences =
				arena_alloc(&histogram->arena,
					    row->occurrence_count * sizeof(struct occurrence));
		row->occurrence_count = 0;
	}
}

static void list_occurrences(struct histogram_builder *builder)
{
	struct histogram *histogram = builder->histogram;

	if (!histogram->settings.call_graphs)
		return;
	histogram->weights = arena_alloc(&histogram->arena,
					 histogram->paths.tallies.count * sizeof(struct weight));
	for (uint32_t i = 0; i < histogram->paths.tallies.count; i++) {
		const struct path_tally *path_tally = histogram->paths.tallies.items[i];

		histogram->weights[i] = (struct weight){ path_tally->period, path_tally->samples };
		if (path_tally->event == 0)
			list_path_tally(builder, path_tally, i);
	}
}

static int compare_sums(const struct histogram_settings *settings, const struct row *a,
			const struct row *b, enum sum_kind sum)
{
	size_t first = settings->ordering_event;
	int order = COMPARE(b->sums[first].of[sum], a->sums[first].of[sum]);

	for (size_t i = 0; !order && i < settings->event_count; i++)
		order = COMPARE(b->sums[i].of[sum], a->sums[i].of[sum]);
	/* A caller comes before a callee that has all of its time. */
	if (!order && sum == SUM_CHILDREN && settings->call_graphs)
		order = settings->callers_first ? COMPARE(b->depth, a->depth)
						: COMPARE(a->depth, b->depth);
	return order;
}

/* As in perf, a mean orders rows by its total, and a breakdown not at all. */
static int compare_parts(const struct histogram *histogram, const struct row *a,
			 const struct row *b, const struct sort_key *key)
{
	size_t event = histogram->settings.ordering_event;

	return key->type == VALUE_MEAN ? COMPARE(*histogram_parts(histogram, b, event, key),
						 *histogram_parts(histogram, a, event, key))
				       : 0;
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct row *a = *(struct row *const *)first, *b = *(struct row *const *)second;
	const struct histogram *histogram = context;
	const struct histogram_settings *settings = &histogram->settings;
	size_t value = 0;

	for (size_t i = 0; i < settings->keys.count; i++) {
		const struct sort_key *key = settings->keys.items[i];
		int order = key->parts ? compare_parts(histogram, a, b, key)
			    : key_is_sum(key)
				    ? compare_sums(settings, a, b, key->sum)
				    : key_value_compare(a->values[value], b->values[value]);

		if (order)
			return order;
		value += !key_is_sum(key);
	}
	return COMPARE(a->number, b->number);
}

/* Listing and sorting can run at once, as neither reads what the other writes. */
static void list_or_sort(void *context, size_t job, unsigned worker __attribute__((unused)))
{
	struct histogram_builder *builder = context;
	struct histogram *histogram = builder->histogram;

	if (job)
		list_occurrences(builder);
	else if (histogram->rows.count)
		qsort_r(histogram->rows.items, histogram->rows.count, sizeof(struct row *),
			compare_rows, histogram);
}

static void label_totals(struct histogram *histogram, size_t position)
{
	vector_for_each(item, &histogram->rows) {
		struct row *row = *item;
		uint64_t samples = 0;

		for (size_t event = 0; event < histogram->settings.event_count; event++)
			samples += row->sums[event].of[SUM_SAMPLES];
		row->values[position] =
			key_values_total(&histogram->paths.values, row->values[position], samples);
	}
}

struct histogram *histogram_build(const struct profile *profile,
				  const struct histogram_settings *settings)
{
	struct histogram *histogram = NEW(struct histogram);
	struct histogram_builder builder = { .histogram = histogram };

	histogram->profile = profile;
	histogram->settings = *settings;
	for (size_t i = 0; i < settings->keys.count; i++) {
		if (!key_is_sum(settings->keys.items[i]))
			key_list_add(&histogram->split_keys, settings->keys.items[i]);
	}
	path_table_build(&histogram->paths, profile, &histogram->settings);
	builder.recent =
		must_zalloc(histogram->paths.code_tuples.all.count, sizeof(struct recent_row));
	vector_for_each(path_tally, &histogram->paths.tallies)
		sum_path_tally(&builder, *path_tally);
	for (size_t i = 0; i < histogram->split_keys.count; i++) {
		if (histogram->split_keys.items[i]->shows_total)
			label_totals(histogram, i);
	}
	history_label_rows(histogram);
	make_room_for_occurrences(histogram);
	parallel_for(settings->threads, 2, list_or_sort, &builder);
	free(builder.recent);
	table_free(&builder.rows);
	return histogram;
}

void histogram_free(struct histogram *histogram)
{
	if (!histogram)
		return;
	vector_free(&histogram->rows);
	vector_free(&histogram->rows_by_number);
	path_table_free(&histogram->paths);
	arena_free(&histogram->arena);
	free(histogram);
}

const struct key_value *histogram_value(const struct histogram *histogram, const struct row *row,
					const struct sort_key *key)
{
	for (size_t i = 0; i < histogram->split_keys.count; i++) {
		if (histogram->split_keys.items[i] == key)
			return row->values[i];
	}
	return NULL;
}

const uint64_t *histogram_parts(const struct histogram *histogram, const struct row *row,
				size_t event, const struct sort_key *key)
{
	return row->parts + event * histogram->paths.part_count +
	       key_list_first_part(&histogram->settings.keys, key);
}

double histogram_percent(const struct histogram *histogram, size_t event, uint64_t period)
{
	uint64_t total = histogram->paths.totals[event].period;

	return total ? 100.0 * (double)period / (double)total : 0;
}

double histogram_share(const struct histogram *histogram, size_t event, const struct row *row,
		       enum sum_kind sum)
{
	uint64_t part = row->sums[event].of[sum], total = histogram->paths.totals[event].latency;

	if (sum != SUM_LATENCY && sum != SUM_LATENCY_CHILDREN)
		return histogram_percent(histogram, event, part);
	return total ? 100.0 * (double)part / (double)total : 0;
}
