#include "model/report/histogram.h"

#include "base/parallel.h"

/* The row that a place had last. Neighbouring traces are mostly of one context. */
struct recent_row {
	struct row *row;
	uint32_t context;
	uint32_t visit; /* A trace counts once for a place, however often it recurs. */
};

struct histogram_builder {
	struct histogram *histogram;
	struct table rows;
	struct recent_row *recent; /* By place. */
	uint32_t visit;
};

static const struct key_value *facet_value(const struct facets *facets, uint32_t number,
					   const struct sort_key *key)
{
	size_t i = 0;

	while (facets->keys.items[i] != key)
		i++;
	return facets->all.items[number]->values[i];
}

static struct row *add_row(struct histogram *histogram, uint32_t context, uint32_t place)
{
	const struct traces *traces = &histogram->traces;
	const struct key_list *keys = &histogram->split_keys;
	const struct tally *tally = traces->contexts.all.items[context]->first.tally;
	struct row *row =
		arena_alloc(&histogram->arena,
			    sizeof(*row) + histogram->settings.event_count * sizeof(struct sums));

	row->number = (uint32_t)histogram->rows_by_number.count;
	row->spot = traces->places.all.items[place]->first.spot;
	row->task = histogram->profile->tasks.items[tally->task];
	row->values = arena_alloc(&histogram->arena, keys->count * sizeof(struct key_value *));
	for (size_t i = 0; i < keys->count; i++)
		row->values[i] = key_is_of_code(keys->items[i])
					 ? facet_value(&traces->places, place, keys->items[i])
					 : facet_value(&traces->contexts, context, keys->items[i]);
	vector_push(&histogram->rows_by_number, row);
	vector_push(&histogram->rows, row);
	return row;
}

/* NULL if the place is not selected, or the trace at hand has been there. */
static inline struct row *visit_row(struct histogram_builder *builder, uint32_t context,
				    uint32_t place)
{
	struct recent_row *recent = &builder->recent[place];
	uint64_t key = (uint64_t)context << 32 | place;

	if (place == PLACE_UNSELECTED || recent->visit == builder->visit)
		return NULL;
	recent->visit = builder->visit;
	if (recent->row && recent->context == context)
		return recent->row;
	recent->context = context;
	recent->row = table_get(&builder->rows, key);
	if (!recent->row) {
		recent->row = add_row(builder->histogram, context, place);
		table_put(&builder->rows, key, recent->row);
	}
	return recent->row;
}

static void add_own_sums(struct sums *sums, const struct trace *trace)
{
	sums->of[SUM_SAMPLES] += trace->samples;
	sums->of[SUM_PERIOD] += trace->period;
	sums->of[SUM_OVERHEAD] += trace->period;
	if (trace->mode == CPU_MODE_KERNEL)
		sums->of[SUM_KERNEL] += trace->period;
	else if (trace->mode == CPU_MODE_USER)
		sums->of[SUM_USER] += trace->period;
	else if (trace->mode == CPU_MODE_GUEST_KERNEL)
		sums->of[SUM_GUEST_KERNEL] += trace->period;
	else if (trace->mode == CPU_MODE_GUEST_USER)
		sums->of[SUM_GUEST_USER] += trace->period;
}

static void add_to_row(struct row *row, const struct trace *trace, uint32_t frames_left)
{
	row->sums[trace->event].of[SUM_CHILDREN] += trace->period;
	if (trace->event == 0) {
		row->occurrence_count++;
		row->depth = MAX(row->depth, frames_left);
	}
}

static void sum_trace(struct histogram_builder *builder, const struct trace *trace)
{
	const struct traces *traces = &builder->histogram->traces;
	const uint32_t *places = traces->path_places + trace->path;
	uint32_t length = path_length(traces->path_sites + trace->path);
	struct row *row;

	builder->visit++;
	row = visit_row(builder, trace->context, trace->leaf_place);
	if (row) {
		add_own_sums(&row->sums[trace->event], trace);
		add_to_row(row, trace, length);
	}
	for (uint32_t i = 0; i < length; i++) {
		row = visit_row(builder, trace->context, places[i]);
		if (row)
			add_to_row(row, trace, length - i);
	}
}

/* The sampled function gets the whole path, and a caller the part from where it is first met. */
static void list_trace(struct histogram_builder *builder, const struct trace *trace, uint32_t index)
{
	const struct traces *traces = &builder->histogram->traces;
	struct row *row;

	builder->visit++;
	row = visit_row(builder, trace->context, trace->leaf_place);
	if (row)
		row->occurrences[row->occurrence_count++] =
			(struct occurrence){ index, trace->path };
	for (uint32_t at = trace->path; traces->path_sites[at] != PATH_END; at++) {
		row = visit_row(builder, trace->context, traces->path_places[at]);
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
	const struct histogram *histogram = builder->histogram;

	for (uint32_t i = 0; histogram->settings.call_graphs && i < histogram->traces.all.count;
	     i++) {
		if (histogram->traces.all.items[i]->event == 0)
			list_trace(builder, histogram->traces.all.items[i], i);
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

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct row *a = *(struct row *const *)first, *b = *(struct row *const *)second;
	const struct histogram_settings *settings = context;
	size_t value = 0;

	for (size_t i = 0; i < settings->keys.count; i++) {
		const struct sort_key *key = settings->keys.items[i];
		int order = key_is_sum(key) ? compare_sums(settings, a, b, key->sum)
					    : key_value_compare(a->values[value], b->values[value]);

		if (order)
			return order;
		value += !key_is_sum(key);
	}
	return COMPARE(a->number, b->number);
}

/* Neither of the two reads what the other writes. */
static void list_or_sort(void *context, size_t job, unsigned worker __attribute__((unused)))
{
	struct histogram_builder *builder = context;
	struct histogram *histogram = builder->histogram;

	if (job)
		list_occurrences(builder);
	else if (histogram->rows.count)
		qsort_r(histogram->rows.items, histogram->rows.count, sizeof(struct row *),
			compare_rows, &histogram->settings);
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
	traces_build(&histogram->traces, profile, &histogram->settings);
	builder.recent = must_zalloc(histogram->traces.places.all.count, sizeof(struct recent_row));
	vector_for_each(trace, &histogram->traces.all)
		sum_trace(&builder, *trace);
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
	traces_free(&histogram->traces);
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

double histogram_percent(const struct histogram *histogram, size_t event, uint64_t period)
{
	uint64_t total = histogram->traces.totals[event].period;

	return total ? 100.0 * (double)period / (double)total : 0;
}
