#include "model/comparison.h"

#include <math.h>

#include "profile/event_match.h"
#include "profile/name_stem.h"

struct compared_values {
	const struct key_value *const *values;
	size_t count;
};

static size_t matched_length(const struct key_value *value)
{
	return value->key->type == VALUE_FUNCTION ? name_stem_length(value->label)
						  : strlen(value->label);
}

static bool has_same_labels(const void *item, const void *wanted)
{
	const struct compared_row *row = item;
	const struct compared_values *key = wanted;

	for (size_t i = 0; i < key->count; i++) {
		size_t length = matched_length(row->values[i]);

		if (length != matched_length(key->values[i]) ||
		    memcmp(row->values[i]->label, key->values[i]->label, length) != 0)
			return false;
	}
	return true;
}

static struct compared_row *find_row(struct comparison *comparison, struct table *table,
				     const struct compared_values *key)
{
	size_t sides_size = comparison->histograms.count * sizeof(struct compared_side);
	struct compared_row *row;
	uint64_t hash = 0;

	for (size_t i = 0; i < key->count; i++)
		hash = hash_combine(
			hash, hash_bytes(key->values[i]->label, matched_length(key->values[i])));
	row = table_find(table, hash, has_same_labels, key);
	if (!row) {
		row = arena_alloc(&comparison->arena, sizeof(*row) + sides_size);
		row->values = key->values;
		row->number = comparison->rows.count;
		table_insert(table, hash, row);
		vector_push(&comparison->rows, row);
	}
	return row;
}

static void add_side(struct comparison *comparison, struct table *table, size_t index)
{
	const struct histogram *histogram = comparison->histograms.items[index];

	vector_for_each(row, &histogram->rows) {
		struct compared_values key = { (*row)->values, histogram->split_keys.count };
		struct compared_side *side = &find_row(comparison, table, &key)->sides[index];

		side->symbol = side->symbol ?: (*row)->site.location->symbol;
		side->is_present = true;
		side->period += (*row)->sums[0].of[SUM_PERIOD];
		side->percent = histogram_percent(histogram, 0, side->period);
	}
}

int64_t comparison_weigh(const struct comparison *comparison, const struct compared_row *row,
			 size_t side)
{
	return (int64_t)(row->sides[side].period * comparison->settings.other_weight -
			 row->sides[0].period * comparison->settings.baseline_weight);
}

static double change_of(const struct comparison *comparison, const struct compared_row *row,
			size_t index)
{
	const struct compared_side *baseline = &row->sides[0], *side = &row->sides[index];

	switch (comparison->settings.method) {
	case COMPARE_RATIO:
		return (double)side->period / (double)MAX(baseline->period, 1);
	case COMPARE_WEIGHTED:
		return (double)comparison_weigh(comparison, row, index);
	default:
		return side->percent - baseline->percent;
	}
}

/* Works out the changes, and drops the rows that the settings do not want. */
static void settle_rows(struct comparison *comparison)
{
	size_t kept = 0;

	vector_for_each(item, &comparison->rows) {
		struct compared_row *row = *item;
		bool has_pair = false;

		for (size_t i = 1; i < comparison->histograms.count; i++) {
			row->sides[i].change = change_of(comparison, row, i);
			has_pair |= row->sides[0].is_present && row->sides[i].is_present;
		}
		if (has_pair || !comparison->settings.needs_pair)
			comparison->rows.items[kept++] = row;
	}
	comparison->rows.count = kept;
}

static int compare_changes(enum comparison_method method, const struct compared_row *a,
			   const struct compared_row *b, size_t side)
{
	double first = a->sides[side].change, second = b->sides[side].change;
	bool needs_baseline = method == COMPARE_RATIO || method == COMPARE_WEIGHTED;

	if (!a->sides[side].is_present || !b->sides[side].is_present)
		return COMPARE(b->sides[side].is_present, a->sides[side].is_present);
	if (needs_baseline && (!a->sides[0].is_present || !b->sides[0].is_present))
		return a->sides[0].is_present != b->sides[0].is_present
			       ? COMPARE(b->sides[0].is_present, a->sides[0].is_present)
			       : COMPARE(b->sides[side].period, a->sides[side].period);
	return method == COMPARE_ABSOLUTE_DELTA ? COMPARE(fabs(second), fabs(first))
						: COMPARE(second, first);
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct compared_row *a = *(struct compared_row *const *)first;
	const struct compared_row *b = *(struct compared_row *const *)second;
	const struct comparison *comparison = context;
	size_t side = comparison->settings.ordering_side;
	size_t key_count = comparison->histograms.items[0]->split_keys.count;
	int order = side ? compare_changes(comparison->settings.method, a, b, side) : 0;

	if (!order)
		order = COMPARE(b->sides[0].period, a->sides[0].period);
	for (size_t i = 0; !order && i < key_count; i++)
		order = key_value_compare(a->values[i], b->values[i]);
	return order ? order : COMPARE(a->number, b->number);
}

void comparison_build(struct profile *const *profiles, size_t count,
		      const struct profile_event *event, const struct comparison_settings *settings,
		      struct comparison *out)
{
	struct table table = { 0 };

	*out = (struct comparison){ .settings = *settings };
	for (size_t i = 0; i < count; i++) {
		const struct profile_event *own = event_match(event, profiles[0], profiles[i]);
		struct histogram_settings histogram = settings->histogram;

		histogram.first_event = own ? own->id : 0;
		histogram.event_count = 1;
		vector_push(&out->histograms,
			    own ? histogram_build(profiles[i], &histogram) : NULL);
	}
	for (size_t i = 0; i < count; i++) {
		if (out->histograms.items[i])
			add_side(out, &table, i);
	}
	table_free(&table);
	settle_rows(out);
	if (out->rows.count)
		qsort_r(out->rows.items, out->rows.count, sizeof(struct compared_row *),
			compare_rows, out);
}

void comparison_free(struct comparison *comparison)
{
	vector_for_each(histogram, &comparison->histograms)
		histogram_free(*histogram);
	vector_free(&comparison->histograms);
	vector_free(&comparison->rows);
	arena_free(&comparison->arena);
}
