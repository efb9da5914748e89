#include "model/traces.h"

#include <inttypes.h>

struct path_step {
	uint32_t site, place;
};

/* What a location comes to under the settings. */
struct expansion {
	uint32_t leaf_place, step_count;
	struct path_step steps[]; /* In the call graphs' order. */
};

struct path {
	uint32_t start, length;
};

enum parent_verdict {
	PARENT_UNTESTED,
	PARENT_YES,
	PARENT_NO
};

struct builder {
	struct traces *traces;
	const struct profile *profile;
	const struct histogram_settings *settings;
	const struct filter *filter;
	struct expansion **expansions; /* By location; NULL until needed. */
	struct path **paths_by_stack;
	uint8_t *parent_verdicts; /* By function. */
	struct table sites, paths, merged;
	struct buffer label;
	struct arena arena;
};

struct site_entry {
	uint32_t number;
	uint64_t identity;
	const char *label; /* NULL if the identity is enough. */
};

static bool is_selected_function(const struct builder *builder, const struct function *function)
{
	const struct histogram_settings *settings = builder->settings;
	/* With children, the filters pick samples, and those keep all their callers. */
	bool passes =
		settings->children || (filter_passes_binary(builder->filter, function->binary) &&
				       filter_passes_function(builder->filter, function->name));

	return passes && (!settings->zoom_binary || settings->zoom_binary == function->binary) &&
	       (!settings->name_part ||
		(function->name && strstr(function->name, settings->name_part)));
}

static uint32_t find_place(struct builder *builder, struct spot spot)
{
	bool is_selected = is_selected_function(builder, spot.level->function) ||
			   (key_list_has(&builder->settings->keys, KEY_INLINE) &&
			    is_selected_function(builder, spot.inner->function));

	return is_selected ? facets_intern(&builder->traces->places, &builder->traces->values,
					   &(struct subject){ .spot = spot })
			   : PLACE_UNSELECTED;
}

static const char *make_site_label(struct builder *builder, const struct spot *spot)
{
	const struct function *function = spot->level->function;
	struct buffer *label = &builder->label;

	label->size = 0;
	if (!function->name) {
		buffer_format(label, "%#" PRIx64, spot->location->run_time_address);
		return buffer_string(label);
	}
	buffer_add_text(label, function->name);
	if (builder->settings->site_key != SITE_FUNCTION) {
		buffer_add_char(label, ' ');
		if (spot->inner->file)
			spot_add_source_line(label, spot, builder->settings->full_source_path);
		else if (builder->settings->site_key == SITE_SOURCE_LINE)
			buffer_add_text(label, "??:0");
		else
			buffer_format(label, "+%" PRIu64, spot->location->symbol_offset);
	}
	if (function->is_inlined)
		buffer_add_text(label, INLINED_MARK);
	return buffer_string(label);
}

static bool is_same_site(const void *item, const void *key)
{
	const struct site_entry *entry = item, *wanted = key;

	return entry->identity == wanted->identity &&
	       (!wanted->label || string_equals(entry->label, wanted->label));
}

static uint32_t find_site(struct builder *builder, struct spot spot)
{
	struct traces *traces = builder->traces;
	enum site_key key = builder->settings->site_key;
	struct site_entry wanted = { .identity = spot.level->function->id }, *entry;
	uint64_t hash;

	if (key == SITE_ADDRESS)
		wanted.identity = (uintptr_t)spot.level;
	hash = hash_number(wanted.identity);
	if (key == SITE_SOURCE_LINE && spot.level->function->name) {
		wanted.label = make_site_label(builder, &spot);
		hash ^= hash_string(wanted.label);
	}
	entry = table_find(&builder->sites, hash, is_same_site, &wanted);
	if (!entry) {
		const struct function *function = spot.level->function;
		bool is_bare_name = key == SITE_FUNCTION && function->name && !function->is_inlined;

		wanted.label = is_bare_name ? function->name
					    : arena_strdup(&traces->arena,
							   make_site_label(builder, &spot));
		wanted.number = (uint32_t)traces->sites.count;
		entry = arena_copy(&builder->arena, &wanted, sizeof(wanted));
		table_insert(&builder->sites, hash, entry);
		vector_push(&traces->sites, (struct site){ spot, wanted.label });
	}
	return entry->number;
}

static struct expansion *expand(struct builder *builder, const struct location *location)
{
	const struct histogram_settings *settings = builder->settings;
	struct spot whole = spot_of_location(location);
	uint32_t count = settings->inlines ? location->level_count : 1;
	struct expansion *expansion =
		arena_alloc(&builder->arena, sizeof(*expansion) + count * sizeof(struct path_step));

	expansion->leaf_place = find_place(builder, whole);
	if ((!settings->children && !settings->call_graphs) ||
	    (settings->hides_unnamed && !whole.level->function->name))
		return expansion;
	expansion->step_count = count;
	for (uint32_t i = 0; i < count; i++) {
		const struct level *level =
			&location->levels[settings->callers_first ? count - 1 - i : i];
		struct spot spot = count > 1 ? (struct spot){ location, level, level } : whole;

		expansion->steps[i].site = find_site(builder, spot);
		if (settings->children)
			expansion->steps[i].place =
				count > 1 ? find_place(builder, spot) : expansion->leaf_place;
	}
	return expansion;
}

static inline const struct expansion *expansion_of(struct builder *builder, uint32_t location)
{
	if (!builder->expansions[location])
		builder->expansions[location] =
			expand(builder, &builder->profile->locations.items[location]);
	return builder->expansions[location];
}

struct path_key {
	const struct traces *traces;
	struct path path;
};

static bool is_same_path(const void *item, const void *key)
{
	const struct path_key *wanted = key;
	const struct path *a = item, *b = &wanted->path;
	const uint32_t *sites = wanted->traces->path_sites.items;
	const uint32_t *places = wanted->traces->path_places.items;
	size_t size = a->length * sizeof(uint32_t);

	return a->length == b->length && memcmp(sites + a->start, sites + b->start, size) == 0 &&
	       memcmp(places + a->start, places + b->start, size) == 0;
}

static void append_steps(struct traces *traces, const struct path_step *steps, size_t count)
{
	size_t end = traces->path_sites.count;

	vector_reserve(&traces->path_sites, count);
	vector_reserve(&traces->path_places, count);
	for (size_t i = 0; i < count; i++) {
		traces->path_sites.items[end + i] = steps[i].site;
		traces->path_places.items[end + i] = steps[i].place;
	}
	traces->path_sites.count = traces->path_places.count = end + count;
}

/* Writes the path at the end of the others, and takes it back if it is not new. */
static struct path *intern_path(struct builder *builder, const struct stack *stack)
{
	struct traces *traces = builder->traces;
	struct path_key key = { traces, { .start = (uint32_t)traces->path_sites.count } };
	bool is_reversed = builder->settings->callers_first;
	struct path *path;
	uint64_t hash;
	size_t size;

	for (uint32_t i = 0; i < stack->depth; i++) {
		const struct expansion *expansion = expansion_of(
			builder, stack->locations[is_reversed ? stack->depth - 1 - i : i]);

		append_steps(traces, expansion->steps, expansion->step_count);
	}
	append_steps(traces, &(struct path_step){ .site = PATH_END }, 1);
	key.path.length = (uint32_t)traces->path_sites.count - key.path.start;
	size = key.path.length * sizeof(uint32_t);
	hash = hash_combine(hash_bytes(traces->path_sites.items + key.path.start, size),
			    hash_bytes(traces->path_places.items + key.path.start, size));
	path = table_find(&builder->paths, hash, is_same_path, &key);
	if (path) {
		traces->path_sites.count = traces->path_places.count = key.path.start;
		return path;
	}
	path = arena_copy(&builder->arena, &key.path, sizeof(key.path));
	table_insert(&builder->paths, hash, path);
	return path;
}

static uint32_t path_of(struct builder *builder, const struct stack *stack)
{
	if (!builder->settings->children && !builder->settings->call_graphs)
		return 0;
	if (!builder->paths_by_stack[stack->id])
		builder->paths_by_stack[stack->id] = intern_path(builder, stack);
	return builder->paths_by_stack[stack->id]->start;
}

static bool is_parent(struct builder *builder, const struct function *function)
{
	uint8_t *verdict = &builder->parent_verdicts[function->id];

	if (*verdict == PARENT_UNTESTED)
		*verdict = function->name && regexec(builder->settings->parent, function->name, 0,
						     NULL, 0) == 0
				   ? PARENT_YES
				   : PARENT_NO;
	return *verdict == PARENT_YES;
}

static const struct function *find_parent(struct builder *builder, const struct stack *stack)
{
	for (uint32_t i = 0; builder->settings->parent && i < stack->depth; i++) {
		const struct location *location =
			&builder->profile->locations.items[stack->locations[i]];
		uint32_t count = location->level_count;

		for (uint32_t j = builder->settings->inlines ? 0 : count - 1; j < count; j++) {
			if (is_parent(builder, location->levels[j].function))
				return location->levels[j].function;
		}
	}
	return NULL;
}

static bool is_same_trace(const void *item, const void *key)
{
	const struct trace *a = item, *b = key;

	return a->path == b->path && a->context == b->context && a->leaf_place == b->leaf_place &&
	       a->event == b->event && a->mode == b->mode;
}

static void merge_trace(struct builder *builder, const struct trace *wanted)
{
	uint64_t hash = hash_combine((uint64_t)wanted->path << 32 | wanted->leaf_place,
				     (uint64_t)wanted->event << 32 | wanted->context);
	struct trace *trace = table_find(&builder->merged, hash, is_same_trace, wanted);

	if (trace) {
		trace->samples += wanted->samples;
		trace->period += wanted->period;
		return;
	}
	trace = arena_copy(&builder->traces->arena, wanted, sizeof(*wanted));
	table_insert(&builder->merged, hash, trace);
	vector_push(&builder->traces->all, trace);
}

static bool is_selected_sample(const struct builder *builder, const struct subject *subject)
{
	const struct histogram_settings *settings = builder->settings;
	const struct task *task = builder->profile->tasks.items[subject->tally->task];

	return (!subject->tally->is_filtered ||
		(!settings->children && filter_passes_task(builder->filter, task))) &&
	       (!settings->zoom_thread || settings->zoom_thread->tid == task->tid) &&
	       (!settings->needs_parent || subject->parent);
}

static void add_tally(struct builder *builder, const struct tally *tally)
{
	const struct histogram_settings *settings = builder->settings;
	const struct stack *stack = builder->profile->stacks.items[tally->stack];
	struct subject subject = { .tally = tally, .parent = find_parent(builder, stack) };
	struct trace trace = { .event = tally->event - settings->first_event,
			       .mode = tally->mode,
			       .samples = tally->samples,
			       .period = tally->period };
	struct total *total = &builder->traces->totals[trace.event];

	if (is_selected_sample(builder, &subject)) {
		trace.context = facets_intern(&builder->traces->contexts, &builder->traces->values,
					      &subject);
		trace.leaf_place = expansion_of(builder, tally->leaf)->leaf_place;
		trace.path = path_of(builder, stack);
		merge_trace(builder, &trace);
	}
	if (!settings->is_relative || trace.leaf_place != PLACE_UNSELECTED) {
		total->samples += tally->samples;
		total->period += tally->period;
	}
}

static bool counts(const struct builder *builder, const struct tally *tally)
{
	const struct histogram_settings *settings = builder->settings;
	const struct location *leaf = &builder->profile->locations.items[tally->leaf];

	return tally->event - settings->first_event < settings->event_count &&
	       (!settings->hides_unnamed || location_real_level(leaf)->function->name);
}

static void start_traces(struct traces *traces, const struct profile *profile,
			 const struct histogram_settings *settings)
{
	*traces = (struct traces){ .values = { .profile = profile, .settings = settings } };
	traces->totals = arena_alloc(&traces->arena, settings->event_count * sizeof(struct total));
	for (size_t i = 0; i < settings->keys.count; i++) {
		enum sort_key key = settings->keys.items[i];

		if (!key_is_sum(key))
			key_list_add(key_is_of_place(key) ? &traces->places.keys
							  : &traces->contexts.keys,
				     key);
	}
	/* These take the numbers PLACE_UNSELECTED and PATH_END, and make path 0 the empty one. */
	vector_push(&traces->places.all, NULL);
	vector_push(&traces->sites, (struct site){ .label = "" });
	append_steps(traces, &(struct path_step){ .site = PATH_END }, 1);
}

void traces_build(struct traces *traces, const struct profile *profile,
		  const struct histogram_settings *settings)
{
	struct builder builder = {
		.traces = traces,
		.profile = profile,
		.settings = settings,
		.filter = &profile->session->filter,
		.expansions = must_zalloc(profile->locations.count, sizeof(struct expansion *)),
		.paths_by_stack = must_zalloc(profile->stacks.count, sizeof(struct path *)),
		.parent_verdicts = must_zalloc(profile->functions.count, sizeof(uint8_t)),
	};

	start_traces(traces, profile, settings);
	vector_for_each(tally, &profile->tallies) {
		if (counts(&builder, tally))
			add_tally(&builder, tally);
	}
	for (size_t i = 1; i < PATH_BLOCK; i++)
		append_steps(traces, &(struct path_step){ .site = PATH_END }, 1);
	free(builder.expansions);
	free(builder.paths_by_stack);
	free(builder.parent_verdicts);
	table_free(&builder.sites);
	table_free(&builder.paths);
	table_free(&builder.merged);
	buffer_free(&builder.label);
	arena_free(&builder.arena);
}

void traces_free(struct traces *traces)
{
	key_values_free(&traces->values);
	facets_free(&traces->contexts);
	facets_free(&traces->places);
	vector_free(&traces->sites);
	vector_free(&traces->path_sites);
	vector_free(&traces->path_places);
	vector_free(&traces->all);
	arena_free(&traces->arena);
}
