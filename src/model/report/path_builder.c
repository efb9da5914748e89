/*
 * Each location becomes a segment of a path: one site for each function that is inlined there.
 * Stacks with equal paths are recognised by their segments' numbers. Only the distinct paths are
 * then written out, on all threads.
 */
#include "model/report/path_builder.h"

#include "base/parallel.h"
#include "base/sparse.h"

#define PATHS_PER_JOB 256

struct segment_item {
	uint32_t site, code_tuple;
};

/* A range of segment_items, in the call graphs' order. */
struct path_segment {
	uint32_t first_item, item_count;
};

struct expansion {
	uint32_t leaf_tuple;
	uint32_t segment; /* 1 + its index; 0 until the location is needed. */
};

struct known_path {
	const struct stack *stack; /* The first stack that came to this path. */
	uint32_t start;
};

struct path_builder {
	struct path_table *paths;
	const struct profile *profile;
	const struct histogram_settings *settings;

	struct expansion *expansions; /* By location. */
	/* Caches, which are NULL if a function may have several. The first holds 1 + a number. */
	uint32_t *code_tuples_by_function;
	uint32_t *sites_by_function; /* A site's number is never 0. */
	/* For segments of one site; NULL unless both are there. */
	uint32_t *segments_by_function;
	VECTOR(struct segment_item) segment_items;
	VECTOR(struct path_segment) segments;
	const struct stack *wanted; /* The stack whose path is being looked for. */
	VECTOR(struct known_path *) distinct_paths;
	uint32_t *starts_by_stack;
	uint32_t next_start;

	/* known_segments holds 1 + an index, as a table cannot hold 0. */
	struct table sites, known_segments, known_paths;
	struct arena arena;
};

struct site_entry {
	uint32_t number;
	struct key_value position; /* What tells this site from the others. */
};

static bool is_selected_function(const struct path_builder *builder,
				 const struct function *function)
{
	const struct histogram_settings *settings = builder->settings;
	/* With children, the filters pick samples, and those keep all their callers. */
	bool passes = settings->children || !function->is_filtered;

	return passes &&
	       (!settings->zoom_binary ||
		settings->zoom_binary->namesake == function->binary->namesake) &&
	       (!settings->name_part ||
		(function->name && strstr(function->name, settings->name_part)));
}

static uint32_t work_out_code_tuple(struct path_builder *builder, struct site site)
{
	bool is_selected = is_selected_function(builder, site.level->function) ||
			   (key_list_needing(&builder->settings->keys, NEEDS_INLINES) &&
			    is_selected_function(builder, site.inner->function));

	return is_selected ? tuples_intern(&builder->paths->code_tuples, &builder->paths->values,
					   &(struct key_input){ .site = site })
			   : TUPLE_UNSELECTED;
}

static uint32_t find_code_tuple(struct path_builder *builder, struct site site)
{
	uint32_t *known;

	if (!builder->code_tuples_by_function)
		return work_out_code_tuple(builder, site);
	known = &builder->code_tuples_by_function[site.level->function->id];
	if (!*known)
		*known = 1 + work_out_code_tuple(builder, site);
	return *known - 1;
}

static bool is_same_site(const void *item, const void *position)
{
	return key_value_equals(&((const struct site_entry *)item)->position, position);
}

static uint32_t add_site(struct path_builder *builder, struct site site)
{
	vector_push(&builder->paths->sites, site);
	return (uint32_t)builder->paths->sites.count - 1;
}

/* By source line, all of a function's code that has no line is one site. */
static struct key_value site_position(const struct histogram_settings *settings, struct site site)
{
	struct key_value line;

	if (settings->site_key == SITE_ADDRESS)
		return (struct key_value){ .identity = (uintptr_t)site.level };
	line = settings->site_key == SITE_FUNCTION
		       ? value_of_text(NULL)
		       : site_source_line(&site, settings->full_source_path);
	if (line.type != VALUE_SOURCE_LINE || !site.level->function->name)
		line = value_of_text(NULL);
	line.identity =
		site.level->function->id << 1 | level_is_tail_call(site.location, site.level);
	return line;
}

static uint32_t find_site_within_function(struct path_builder *builder, struct site site)
{
	struct site_entry wanted = { .position = site_position(builder->settings, site) };
	uint64_t hash = key_value_hash(&wanted.position);
	struct site_entry *entry =
		table_find(&builder->sites, hash, is_same_site, &wanted.position);

	if (!entry) {
		wanted.number = add_site(builder, site);
		entry = arena_copy(&builder->arena, &wanted, sizeof(wanted));
		table_insert(&builder->sites, hash, entry);
	}
	return entry->number;
}

static uint32_t find_site(struct path_builder *builder, struct site site)
{
	uint32_t *known;

	if (!builder->sites_by_function || level_is_tail_call(site.location, site.level))
		return find_site_within_function(builder, site);
	known = &builder->sites_by_function[site.level->function->id];
	if (!*known)
		*known = add_site(builder, site);
	return *known;
}

/* The key is the builder, whose last segment is the wanted one. */
static bool is_same_segment(const void *item, const void *key)
{
	const struct path_builder *builder = key;
	const struct path_segment *a = &builder->segments.items[(uintptr_t)item - 1],
				  *b = vector_last(&builder->segments);

	return a->item_count == b->item_count &&
	       memcmp(builder->segment_items.items + a->first_item,
		      builder->segment_items.items + b->first_item,
		      a->item_count * sizeof(struct segment_item)) == 0;
}

/* 1 + the index of the first segment that equals the newest, which may be the newest itself. */
static uint32_t find_first_equal_segment(struct path_builder *builder, struct path_segment segment)
{
	uint64_t hash = hash_bytes(builder->segment_items.items + segment.first_item,
				   segment.item_count * sizeof(struct segment_item));
	void *item = table_find(&builder->known_segments, hash, is_same_segment, builder);

	if (item)
		return (uint32_t)(uintptr_t)item;
	table_insert(&builder->known_segments, hash, (void *)builder->segments.count);
	return (uint32_t)builder->segments.count;
}

/* Makes a segment of the items from first on, or drops them if it exists. Gives 1 + its index. */
static uint32_t intern_segment(struct path_builder *builder, size_t first,
			       const struct location *location)
{
	const struct function *function = location_real_level(location)->function;
	struct path_segment segment = { (uint32_t)first,
					(uint32_t)(builder->segment_items.count - first) };
	uint32_t number;

	vector_push(&builder->segments, segment);
	if (segment.item_count == 1 && builder->segments_by_function && !location->is_tail_call) {
		if (!builder->segments_by_function[function->id])
			builder->segments_by_function[function->id] =
				(uint32_t)builder->segments.count;
		number = builder->segments_by_function[function->id];
	} else {
		number = find_first_equal_segment(builder, segment);
	}
	if (number < builder->segments.count) {
		builder->segments.count--;
		builder->segment_items.count = first;
	}
	return number;
}

static bool wants_paths(const struct histogram_settings *settings)
{
	return settings->children || settings->call_graphs;
}

static struct expansion expand(struct path_builder *builder, const struct location *location)
{
	const struct histogram_settings *settings = builder->settings;
	struct site whole = site_of_location(location);
	uint32_t count = settings->inlines ? location->level_count : 1;
	uint32_t leaf_tuple = find_code_tuple(builder, whole);
	size_t first = builder->segment_items.count;

	if (!wants_paths(settings) || (settings->hides_unnamed && !whole.level->function->name))
		count = 0;
	for (uint32_t i = 0; i < count; i++) {
		const struct level *level =
			&location->levels[settings->callers_first ? count - 1 - i : i];
		struct site site = count > 1 ? (struct site){ location, level, level } : whole;
		struct segment_item item = { .site = find_site(builder, site) };

		if (settings->children)
			item.code_tuple = count > 1 ? find_code_tuple(builder, site) : leaf_tuple;
		vector_push(&builder->segment_items, item);
	}
	return (struct expansion){ leaf_tuple, intern_segment(builder, first, location) };
}

static inline struct expansion expansion_of(struct path_builder *builder, uint32_t location)
{
	if (!builder->expansions[location].segment)
		builder->expansions[location] =
			expand(builder, &builder->profile->locations.items[location]);
	return builder->expansions[location];
}

uint32_t path_builder_leaf_tuple(struct path_builder *builder, uint32_t location)
{
	return expansion_of(builder, location).leaf_tuple;
}

/* position counts in the call graphs' order, which may start at the outermost caller. */
static inline uint32_t location_at(const struct path_builder *builder, const struct stack *stack,
				   uint32_t position)
{
	return stack->locations[builder->settings->callers_first ? stack->depth - 1 - position
								 : position];
}

static inline uint32_t segment_at(const struct path_builder *builder, const struct stack *stack,
				  uint32_t position)
{
	return builder->expansions[location_at(builder, stack, position)].segment;
}

static bool needs_path(const struct path_builder *builder, const struct stack *stack)
{
	return wants_paths(builder->settings) && !builder->starts_by_stack[stack->id];
}

uint64_t path_builder_prepare(struct path_builder *builder, const struct stack *stack)
{
	uint64_t hash = stack->depth;

	if (!needs_path(builder, stack))
		return 0;
	for (uint32_t i = 0; i < stack->depth; i++)
		hash = hash_number(hash +
				   expansion_of(builder, location_at(builder, stack, i)).segment);
	table_prefetch(&builder->known_paths, hash);
	return hash;
}

/* The key is the builder, which has the wanted stack. */
static bool is_same_path(const void *item, const void *key)
{
	const struct path_builder *builder = key;
	const struct stack *stack = ((const struct known_path *)item)->stack;
	bool is_same = stack->depth == builder->wanted->depth;

	for (uint32_t i = 0; is_same && i < stack->depth; i++)
		is_same = segment_at(builder, stack, i) == segment_at(builder, builder->wanted, i);
	return is_same;
}

static const struct known_path *intern_path(struct path_builder *builder, const struct stack *stack,
					    uint64_t hash)
{
	struct known_path *path;

	builder->wanted = stack;
	path = table_find(&builder->known_paths, hash, is_same_path, builder);
	if (path)
		return path;
	path = arena_copy(&builder->arena, &(struct known_path){ stack, builder->next_start },
			  sizeof(*path));
	table_insert(&builder->known_paths, hash, path);
	vector_push(&builder->distinct_paths, path);
	for (uint32_t i = 0; i < stack->depth; i++)
		builder->next_start +=
			builder->segments.items[segment_at(builder, stack, i) - 1].item_count;
	builder->next_start++;
	return path;
}

uint32_t path_builder_add(struct path_builder *builder, const struct stack *stack, uint64_t hash)
{
	if (needs_path(builder, stack))
		builder->starts_by_stack[stack->id] = intern_path(builder, stack, hash)->start;
	return builder->starts_by_stack[stack->id];
}

struct path_builder *path_builder_new(struct path_table *paths, size_t stack_count)
{
	const struct profile *profile = paths->values.profile;
	struct path_builder *builder = NEW(struct path_builder);

	*builder = (struct path_builder){
		.paths = paths,
		.profile = profile,
		.settings = paths->values.settings,
		.expansions = sparse_alloc(profile->locations.count, sizeof(struct expansion)),
		.starts_by_stack = sparse_alloc(profile->stacks.count, sizeof(uint32_t)),
		.next_start = 1, /* Path 0 is the empty one. */
	};
	vector_reserve(&builder->segment_items, 1);
	if (key_list_is_all(&paths->code_tuples.keys, SCOPE_FUNCTION))
		builder->code_tuples_by_function =
			sparse_alloc(profile->functions.count, sizeof(uint32_t));
	if (builder->settings->site_key == SITE_FUNCTION)
		builder->sites_by_function =
			sparse_alloc(profile->functions.count, sizeof(uint32_t));
	if (builder->code_tuples_by_function && builder->sites_by_function)
		builder->segments_by_function =
			sparse_alloc(profile->functions.count, sizeof(uint32_t));
	if (wants_paths(builder->settings))
		table_reserve(&builder->known_paths, stack_count);
	/* These placeholders use up the numbers TUPLE_UNSELECTED and PATH_END. */
	vector_push(&paths->code_tuples.all, NULL);
	vector_push(&paths->sites, (struct site){ 0 });
	return builder;
}

static void write_path(const struct path_builder *builder, const struct known_path *path)
{
	uint32_t *sites = builder->paths->path_sites + path->start;
	uint32_t *code_tuples = builder->paths->path_tuples + path->start;

	for (uint32_t i = 0; i < path->stack->depth; i++) {
		struct path_segment segment =
			builder->segments.items[segment_at(builder, path->stack, i) - 1];
		const struct segment_item *items =
			builder->segment_items.items + segment.first_item;

		for (uint32_t j = 0; j < segment.item_count; j++) {
			*sites++ = items[j].site;
			*code_tuples++ = items[j].code_tuple;
		}
	}
}

static void write_paths(void *context, size_t job, unsigned worker __attribute__((unused)))
{
	const struct path_builder *builder = context;

	for (size_t i = job * PATHS_PER_JOB;
	     i < MIN((job + 1) * PATHS_PER_JOB, builder->distinct_paths.count); i++)
		write_path(builder, builder->distinct_paths.items[i]);
}

void path_builder_finish(struct path_builder *builder)
{
	size_t size = (size_t)builder->next_start + PATH_BLOCK;

	/* What is not written stays PATH_END. */
	builder->paths->path_sites = must_zalloc(size, sizeof(uint32_t));
	builder->paths->path_tuples = must_zalloc(size, sizeof(uint32_t));
	parallel_for(builder->settings->threads,
		     (builder->distinct_paths.count + PATHS_PER_JOB - 1) / PATHS_PER_JOB,
		     write_paths, builder);

	sparse_free(builder->expansions);
	sparse_free(builder->code_tuples_by_function);
	sparse_free(builder->sites_by_function);
	sparse_free(builder->segments_by_function);
	sparse_free(builder->starts_by_stack);
	vector_free(&builder->segment_items);
	vector_free(&builder->segments);
	vector_free(&builder->distinct_paths);
	table_free(&builder->sites);
	table_free(&builder->known_segments);
	table_free(&builder->known_paths);
	arena_free(&builder->arena);
	free(builder);
}
