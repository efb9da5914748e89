/*
 * Matching functions by name across builds. A function takes at most one of each part's, so two
 * static functions of one name stay two, as they are in a single recording.
 */
#include "profile/merger.h"
#include "profile/name_stem.h"

/* The functions whose names have one stem, oldest first. */
struct namesakes {
	VECTOR(struct function *) functions;
};

/* What two functions must share to match. The closest matches are made first. */
enum function_likeness {
	SAME_DECLARATION,
	SAME_NAME,
	SAME_STEM,
};

struct function_matcher {
	struct merger *merger;
	/* Each by the id of a function that was there before this merge. */
	bool *is_taken, *is_namesake_taken;
};

static bool has_same_stem(const void *item, const void *name)
{
	const char *known = ((const struct namesakes *)item)->functions.items[0]->name;
	size_t length = name_stem_length(name);

	return name_stem_length(known) == length && memcmp(known, name, length) == 0;
}

static uint64_t hash_stem(const char *name)
{
	return hash_bytes(name, name_stem_length(name));
}

static struct namesakes *find_namesakes(const struct merge_index *index, const char *name)
{
	return table_find(&index->namesakes, hash_stem(name), has_same_stem, name);
}

static bool is_same_place(const void *item, const void *key)
{
	const struct function *a = item, *b = key;

	return a->binary == b->binary && a->offset == b->offset && a->is_inlined == b->is_inlined &&
	       a->is_filtered == b->is_filtered;
}

static uint64_t hash_place(const struct function *function)
{
	return hash_combine(function->offset, function->binary->id);
}

static void index_function(struct merge_index *index, struct function *function)
{
	struct namesakes *namesakes;

	if (!function->name) {
		table_insert(&index->unnamed_functions, hash_place(function), function);
		return;
	}
	namesakes = find_namesakes(index, function->name);
	if (!namesakes) {
		namesakes = NEW(struct namesakes);
		table_insert(&index->namesakes, hash_stem(function->name), namesakes);
	}
	vector_push(&namesakes->functions, function);
}

void index_functions(struct merge_index *index, const struct profile *profile)
{
	vector_for_each(function, &profile->functions)
		index_function(index, *function);
}

void free_function_index(struct merge_index *index)
{
	table_for_each(slot, &index->namesakes) {
		vector_free(&((struct namesakes *)slot->item)->functions);
		free(slot->item);
	}
	table_free(&index->namesakes);
	table_free(&index->unnamed_functions);
}

/* Two symbols or declarations of one build are two functions, whatever they are called. */
static bool may_be_alike(const struct function *known, const struct function *wanted)
{
	if (known->binary == wanted->binary
		    ? known->is_inlined && known->declaration != wanted->declaration
		    : known->is_found || wanted->is_found)
		return false;
	return known->is_inlined == wanted->is_inlined &&
	       binary_kind_is_kernel(known->binary->kind) ==
		       binary_kind_is_kernel(wanted->binary->kind) &&
	       !(known->binary == wanted->binary && known->symbol && wanted->symbol);
}

static struct function *find_function(const struct function_matcher *matcher,
				      const struct function *wanted,
				      enum function_likeness likeness)
{
	const struct merge_index *index = matcher->merger->index;
	const struct namesakes *namesakes;

	if (!wanted->name)
		return table_find(&index->unnamed_functions, hash_place(wanted), is_same_place,
				  wanted);
	namesakes = find_namesakes(index, wanted->name);
	for (size_t i = 0; namesakes && i < namesakes->functions.count; i++) {
		struct function *known = namesakes->functions.items[i];

		if (!matcher->is_taken[known->id] &&
		    (known->binary->namesake == wanted->binary->namesake ||
		     (known->is_merged_method && wanted->is_merged_method)) &&
		    known->is_filtered == wanted->is_filtered && may_be_alike(known, wanted) &&
		    (likeness == SAME_STEM || string_equals(known->name, wanted->name)) &&
		    (likeness != SAME_DECLARATION || known->declaration == wanted->declaration))
			return known;
	}
	return NULL;
}

/* A function of the same name in a binary of another name, as in libc-2.31.so and libc.so.6. */
static const struct function *take_namesake(struct function_matcher *matcher,
					    const struct function *wanted)
{
	const struct namesakes *namesakes =
		wanted->name ? find_namesakes(matcher->merger->index, wanted->name) : NULL;

	for (size_t i = 0; namesakes && i < namesakes->functions.count; i++) {
		const struct function *known = namesakes->functions.items[i];

		if (!matcher->is_namesake_taken[known->namesake] && may_be_alike(known, wanted) &&
		    string_equals(known->name, wanted->name)) {
			matcher->is_namesake_taken[known->namesake] = true;
			return known;
		}
	}
	return NULL;
}

static void take(struct function_matcher *matcher, const struct function *function)
{
	if (function)
		matcher->is_taken[function->id] = matcher->is_namesake_taken[function->namesake] =
			true;
}

/* A function of the part, with the binary that it has in the result. */
static struct function wanted_function(const struct merger *merger, size_t id)
{
	struct function wanted = *merger->part->functions.items[id];

	wanted.binary = merger->binaries[wanted.binary->id];
	return wanted;
}

static void match_functions(struct function_matcher *matcher, enum function_likeness likeness)
{
	struct merger *merger = matcher->merger;

	for (size_t i = 0; i < merger->part->functions.count; i++) {
		struct function wanted = wanted_function(merger, i);

		if (!merger->functions[i]) {
			merger->functions[i] = find_function(matcher, &wanted, likeness);
			take(matcher, merger->functions[i]);
		}
	}
}

static struct function *add_function(struct function_matcher *matcher, struct function wanted)
{
	struct merger *merger = matcher->merger;
	const struct function *namesake =
		merger->functions[wanted.namesake] ?: take_namesake(matcher, &wanted);
	struct function *function = profile_add_row(merger->into, functions, wanted);

	function->namesake = namesake ? namesake->namesake : function->id;
	function->name = profile_string(merger->into, wanted.name);
	function->symbol = NULL; /* Its symbol is added next. */
	return function;
}

void merge_functions(struct merger *merger)
{
	size_t known_count = merger->into->functions.count, count = merger->part->functions.count;
	AUTO_FREE bool *is_taken = must_zalloc(known_count, sizeof(bool));
	AUTO_FREE bool *is_namesake_taken = must_zalloc(known_count, sizeof(bool));
	struct function_matcher matcher = { merger, is_taken, is_namesake_taken };

	for (size_t i = 0; i < count; i++)
		take(&matcher, merger->functions[i]);
	for (enum function_likeness likeness = 0; likeness <= SAME_STEM; likeness++)
		match_functions(&matcher, likeness);
	for (size_t i = 0; i < count; i++) {
		if (!merger->functions[i])
			merger->functions[i] = add_function(&matcher, wanted_function(merger, i));
	}
	for (size_t i = known_count; i < merger->into->functions.count; i++)
		index_function(merger->index, merger->into->functions.items[i]);
}
