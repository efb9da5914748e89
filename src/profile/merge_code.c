/*
 * Merging binaries, symbols and locations. These hold addresses, so they are the same only within
 * one build. A location must also have the same names, so that no merge can give it false ones.
 */
#include "profile/intern.h"
#include "profile/merger.h"

struct location_key {
	const struct profile *profile;
	const struct location *location;
};

static bool has_same_name(const void *item, const void *key)
{
	const struct profile_binary *a = item, *b = key;

	return a->name == b->name && a->kind == b->kind;
}

/* Only a file's build id says that two hosts ran the same code at the same addresses. */
static const struct profile_host *binding_host(const struct profile_binary *binary)
{
	return binary->build_id.size && !binary_kind_is_kernel(binary->kind)
		       ? NULL
		       : binary->recording->host;
}

static bool is_same_build(const void *item, const void *key)
{
	const struct profile_binary *a = item, *b = key;

	return has_same_name(a, b) && a->path == b->path && a->edition == b->edition &&
	       build_id_equals(&a->build_id, &b->build_id) && binding_host(a) == binding_host(b);
}

static uint64_t hash_build(const struct profile_binary *binary)
{
	return hash_combine((uintptr_t)binary->path ^ binary->edition,
			    (uintptr_t)binding_host(binary)) ^
	       hash_bytes(binary->build_id.bytes, sizeof(binary->build_id.bytes));
}

static struct profile_binary *find_namesake(const struct merge_index *index,
					    const struct profile_binary *binary)
{
	return table_find(&index->binaries_by_name, hash_number((uintptr_t)binary->name),
			  has_same_name, binary);
}

static void index_binaries(struct merge_index *index, const struct profile *profile, size_t first)
{
	for (size_t i = first; i < profile->binaries.count; i++) {
		struct profile_binary *binary = profile->binaries.items[i];

		table_insert(&index->binaries, hash_build(binary), binary);
		if (!find_namesake(index, binary))
			table_insert(&index->binaries_by_name, hash_number((uintptr_t)binary->name),
				     binary);
	}
}

static struct profile_binary *merge_binary(struct merger *merger, struct profile_binary wanted)
{
	struct profile_binary *binary;

	wanted.name = profile_string(merger->into, wanted.name);
	wanted.path = profile_string(merger->into, wanted.path);
	wanted.recording = merger->recordings[wanted.recording->id];
	binary = table_find(&merger->index->binaries, hash_build(&wanted), is_same_build, &wanted);
	if (!binary) {
		const struct profile_binary *in_part = merger->binaries[wanted.namesake->id];

		binary = profile_add_row(merger->into, binaries, wanted);
		binary->namesake = find_namesake(merger->index, binary) ?: in_part ?: binary;
	}
	return binary;
}

/* The part's binaries are indexed last, so that two of one recording never become one. */
static void merge_binaries(struct merger *merger)
{
	size_t first_new = merger->into->binaries.count;

	vector_for_each(binary, &merger->part->binaries)
		merger->binaries[(*binary)->id] = merge_binary(merger, **binary);
	index_binaries(merger->index, merger->into, first_new);
}

static bool is_same_symbol(const void *item, const void *key)
{
	const struct profile_symbol *a = item, *b = key;

	return a->binary == b->binary && a->start == b->start && a->end == b->end &&
	       string_equals(a->name, b->name);
}

static uint64_t hash_symbol(const struct profile_symbol *symbol)
{
	return hash_combine(symbol->start, symbol->binary->id);
}

static void match_symbols(struct merger *merger)
{
	vector_for_each(item, &merger->part->symbols) {
		struct profile_symbol wanted = **item, *symbol;

		wanted.binary = merger->binaries[wanted.binary->id];
		symbol = table_find(&merger->index->symbols, hash_symbol(&wanted), is_same_symbol,
				    &wanted);
		merger->symbols[wanted.id] = symbol;
		if (symbol)
			merger->functions[wanted.function->id] =
				merger->into->functions.items[symbol->function->id];
	}
}

static void add_symbols(struct merger *merger)
{
	vector_for_each(item, &merger->part->symbols) {
		struct profile_symbol wanted = **item, *symbol;
		struct function *function = merger->functions[wanted.function->id];

		if (merger->symbols[wanted.id])
			continue;
		wanted.binary = merger->binaries[wanted.binary->id];
		wanted.function = function;
		wanted.name = profile_string(merger->into, wanted.name);
		symbol = merger->symbols[wanted.id] =
			profile_add_row(merger->into, symbols, wanted);
		table_insert(&merger->index->symbols, hash_symbol(symbol), symbol);
		if (!function->symbol && function->binary == symbol->binary)
			function->symbol = symbol;
	}
}

static bool is_same_location(const void *item, const void *wanted)
{
	const struct location_key *key = wanted;
	const struct location *a = &key->profile->locations.items[item_as_index(item)];
	const struct location *b = key->location;
	bool is_same = a->binary == b->binary && a->offset == b->offset && a->symbol == b->symbol &&
		       a->address == b->address && a->symbol_offset == b->symbol_offset &&
		       a->has_address == b->has_address && a->is_tail_call == b->is_tail_call &&
		       a->is_false_caller == b->is_false_caller && a->level_count == b->level_count;

	for (uint32_t i = 0; is_same && i < a->level_count; i++)
		is_same = a->levels[i].function == b->levels[i].function &&
			  a->levels[i].file == b->levels[i].file &&
			  a->levels[i].line == b->levels[i].line;
	return is_same;
}

static uint64_t hash_location(const struct location *location)
{
	return hash_combine(location->offset, location->binary->id);
}

/* The location's levels are the caller's, and are copied if it is new. */
static uint32_t intern_location(struct merger *merger, struct location location)
{
	struct profile *into = merger->into;
	void *item = table_find(&merger->index->locations, hash_location(&location),
				is_same_location, &(struct location_key){ into, &location });

	if (!item) {
		item = index_as_item(into->locations.count);
		location.levels = arena_copy(&into->arena, location.levels,
					     location.level_count * sizeof(struct level));
		table_insert(&merger->index->locations, hash_location(&location), item);
		vector_push(&into->locations, location);
	}
	return item_as_index(item);
}

static void merge_locations(struct merger *merger)
{
	VECTOR(struct level) levels = { 0 };

	for (size_t i = 0; i < merger->part->locations.count; i++) {
		struct location location = merger->part->locations.items[i];

		levels.count = 0;
		for (uint32_t j = 0; j < location.level_count; j++) {
			struct level level = location.levels[j];

			level.function = merger->functions[level.function->id];
			level.file = profile_string(merger->into, level.file);
			vector_push(&levels, level);
		}
		location.levels = levels.items;
		location.binary = merger->binaries[location.binary->id];
		location.symbol = location.symbol ? merger->symbols[location.symbol->id] : NULL;
		merger->locations[i] = intern_location(merger, location);
	}
	vector_free(&levels);
}

void index_code(struct merge_index *index, const struct profile *profile)
{
	index_binaries(index, profile, 0);
	vector_for_each(symbol, &profile->symbols)
		table_insert(&index->symbols, hash_symbol(*symbol), *symbol);
	for (size_t i = 0; i < profile->locations.count; i++)
		table_insert(&index->locations, hash_location(&profile->locations.items[i]),
			     index_as_item(i));
}

void merge_code(struct merger *merger)
{
	merge_binaries(merger);
	match_symbols(merger);
	merge_functions(merger);
	add_symbols(merger);
	merge_locations(merger);
}
