#include "model/report/hierarchy.h"

struct branch_of_rows {
	const struct row *row;
	VECTOR(struct branch_of_rows *) within;
};

struct row_key {
	const struct row *row;
	size_t key_count;
};

/* The settings with all of their sums, but only the first few of the other keys. */
static struct histogram_settings cut_keys(const struct histogram_settings *settings, size_t kept)
{
	struct histogram_settings cut = *settings;
	size_t seen = 0;

	cut.keys.count = 0;
	for (size_t i = 0; i < settings->keys.count; i++) {
		if (key_is_sum(settings->keys.items[i]) || seen++ < kept)
			key_list_add(&cut.keys, settings->keys.items[i]);
	}
	cut.call_graphs = false;
	return cut;
}

static uint64_t hash_row(const struct row_key *key)
{
	uint64_t hash = key->key_count;

	for (size_t i = 0; i < key->key_count; i++)
		hash = hash_combine(hash, key_value_hash(key->row->values[i]));
	return hash;
}

static bool has_same_values(const void *item, const void *wanted)
{
	const struct row *row = ((const struct branch_of_rows *)item)->row;
	const struct row_key *key = wanted;

	for (size_t i = 0; i < key->key_count; i++) {
		if (!key_value_equals(row->values[i], key->row->values[i]))
			return false;
	}
	return true;
}

/* Hangs a level's rows under those in above, and returns them as a table for the next level. */
static struct table hang_level(const struct histogram *level, size_t depth,
			       const struct table *above, struct branch_of_rows *root,
			       struct arena *arena)
{
	struct table table = { 0 };

	vector_for_each(row, &level->rows) {
		struct row_key outer = { *row, depth }, own = { *row, depth + 1 };
		struct branch_of_rows *branch = ARENA_NEW(arena, struct branch_of_rows);
		struct branch_of_rows *parent =
			depth ? table_find(above, hash_row(&outer), has_same_values, &outer) : root;

		branch->row = *row;
		vector_push(&parent->within, branch);
		table_insert(&table, hash_row(&own), branch);
	}
	return table;
}

/* Frees the branches' vectors on its way. */
static void flatten(struct hierarchy *hierarchy, struct branch_of_rows *branch, size_t depth)
{
	vector_for_each(inner, &branch->within) {
		vector_push(&hierarchy->rows, (struct nested_row){ (*inner)->row, depth });
		flatten(hierarchy, *inner, depth + 1);
	}
	vector_free(&branch->within);
}

static void nest_rows(struct hierarchy *hierarchy)
{
	struct branch_of_rows root = { 0 };
	struct table above = { 0 };
	struct arena arena = { 0 };

	for (size_t depth = 0; depth < hierarchy->levels.count; depth++) {
		struct table level =
			hang_level(hierarchy->levels.items[depth], depth, &above, &root, &arena);

		table_free(&above);
		above = level;
	}
	flatten(hierarchy, &root, 0);
	table_free(&above);
	arena_free(&arena);
}

void hierarchy_build(const struct profile *profile, const struct histogram_settings *settings,
		     bool is_nested, struct hierarchy *out)
{
	struct histogram *last = histogram_build(profile, settings);

	*out = (struct hierarchy){ 0 };
	for (size_t kept = 1; is_nested && kept < last->split_keys.count; kept++) {
		struct histogram_settings cut = cut_keys(settings, kept);

		vector_push(&out->levels, histogram_build(profile, &cut));
	}
	vector_push(&out->levels, last);
	if (out->levels.count > 1) {
		nest_rows(out);
		return;
	}
	vector_for_each(row, &last->rows)
		vector_push(&out->rows, (struct nested_row){ *row, 0 });
}

void hierarchy_free(struct hierarchy *hierarchy)
{
	vector_for_each(level, &hierarchy->levels)
		histogram_free(*level);
	vector_free(&hierarchy->levels);
	vector_free(&hierarchy->rows);
}
