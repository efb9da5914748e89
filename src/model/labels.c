#include "model/labels.h"

#include "profile/name_stem.h"

const char *label_kind_name(enum label_kind kind)
{
	static const char *const names[LABEL_KIND_COUNT] = {
		[LABEL_USER] = "user",
		[LABEL_INLINED] = "inlined",
		[LABEL_KERNEL] = "kernel",
		[LABEL_JIT] = "jit",
		[LABEL_UNNAMED] = "unnamed",
		[LABEL_THREAD] = "thread",
		[LABEL_INTERPRETED] = "interpreted",
		[LABEL_AOT] = "aot",
	};

	return names[kind];
}

enum label_kind label_kind_of_execution(enum execution execution)
{
	static const enum label_kind kinds[EXECUTION_COUNT] = { LABEL_USER, LABEL_INTERPRETED,
								LABEL_JIT, LABEL_AOT };

	return kinds[execution];
}

static enum label_kind kind_of(const struct function *function)
{
	if (function->is_inlined)
		return LABEL_INLINED;
	if (binary_kind_is_kernel(function->binary->kind))
		return LABEL_KERNEL;
	if (function->binary->kind == BINARY_JIT)
		return LABEL_JIT;
	return function->name ? LABEL_USER : LABEL_UNNAMED;
}

static const struct profile_binary *binary_of(const struct label *label)
{
	return label->function ? label->function->binary->namesake : NULL;
}

/* These names say too little: lambdas share theirs, and an address means one build. */
static uint32_t identity_of(const struct label *label)
{
	const struct function *function = label->function;

	return function && function->name && (function->is_inlined || function->is_found)
		       ? 1 + function->namesake
		       : 0;
}

static bool has_same_name(const void *item, const void *key)
{
	const struct label *a = item, *b = key;

	return string_equals(a->name, b->name);
}

static bool is_same_label(const void *item, const void *key)
{
	const struct label *a = item, *b = key;

	return a->kind == b->kind && binary_of(a) == binary_of(b) &&
	       identity_of(a) == identity_of(b) && has_same_name(a, b);
}

static uint32_t intern_label(struct labels *labels, struct label wanted)
{
	bool by_name = labels->matching != MATCH_NAME_AND_PLACE;
	uint64_t hash =
		hash_combine(hash_string(wanted.name), by_name ? 0 : (uintptr_t)binary_of(&wanted));
	struct label *label =
		table_find(&labels->table, hash, by_name ? has_same_name : is_same_label, &wanted);

	if (!label) {
		wanted.id = (uint32_t)labels->all.count;
		wanted.name = arena_strdup(&labels->arena, wanted.name);
		label = arena_copy(&labels->arena, &wanted, sizeof(wanted));
		table_insert(&labels->table, hash, label);
		vector_push(&labels->all, label);
	}
	return label->id;
}

static uint32_t label_function(struct labels *labels, const struct function *function)
{
	const char *binary = function->binary->name;
	AUTO_FREE char *stand_in = NULL;

	if (!function->name)
		stand_in = must_format(binary[0] == '[' ? "%s" : "[%s]", binary);
	else if (labels->matching == MATCH_STEM)
		stand_in = must_strndup(function->name, name_stem_length(function->name));
	return intern_label(labels, (struct label){ .kind = kind_of(function),
						    .name = stand_in ?: function->name,
						    .function = function });
}

static uint32_t label_level(struct labels *labels, const struct location *location,
			    const struct level *level)
{
	const struct label *own = labels->all.items[labels->of_function[level->function->id]];
	AUTO_FREE char *marked = NULL;

	if (!level_is_tail_call(location, level))
		return own->id;
	marked = must_format("%s" TAIL_CALL_MARK, own->name);
	return intern_label(
		labels,
		(struct label){ .kind = own->kind, .name = marked, .function = own->function });
}

static void list_levels(struct labels *labels)
{
	const struct profile *profile = labels->profile;
	uint32_t *first = must_zalloc(profile->locations.count + 1, sizeof(uint32_t));
	size_t count = 0;

	for (size_t i = 0; i < profile->locations.count; i++)
		first[i + 1] = first[i] + profile->locations.items[i].level_count;
	labels->first_level = first;
	labels->levels = must_zalloc(first[profile->locations.count], sizeof(uint32_t));
	vector_for_each(location, &profile->locations) {
		for (uint32_t i = location->level_count; i--;)
			labels->levels[count++] =
				label_level(labels, location, &location->levels[i]);
	}
}

static bool has_methods(const struct profile *profile)
{
	vector_for_each(binary, &profile->binaries) {
		if ((*binary)->holds_methods)
			return true;
	}
	return false;
}

static void count_executions(struct labels *labels, const struct tally *tally)
{
	const struct stack *stack = labels->profile->stacks.items[tally->stack];

	for (uint32_t i = 0; i < stack->depth; i++) {
		const struct location *location =
			&labels->profile->locations.items[stack->locations[i]];
		const struct function *function = location_real_level(location)->function;

		if (location->binary->holds_methods && function->name)
			labels->all.items[labels->of_function[function->id]]
				->executions[location->binary->execution] += tally->samples;
	}
}

/* A method has the kind of the way in which it ran most. */
static void settle_methods(struct labels *labels)
{
	vector_for_each(tally, &labels->profile->tallies) {
		if (!tally->is_filtered)
			count_executions(labels, tally);
	}
	vector_for_each(label, &labels->all) {
		enum execution most = EXECUTION_NATIVE;

		for (enum execution way = 0; way < EXECUTION_COUNT; way++)
			most = (*label)->executions[way] > (*label)->executions[most] ? way : most;
		if (most != EXECUTION_NATIVE)
			(*label)->kind = label_kind_of_execution(most);
	}
}

void labels_init(struct labels *labels, const struct profile *profile, enum label_matching matching)
{
	*labels = (struct labels){
		.profile = profile,
		.matching = matching,
		.of_function = must_zalloc(profile->functions.count, sizeof(uint32_t)),
	};
	vector_for_each(function, &profile->functions)
		labels->of_function[(*function)->id] = label_function(labels, *function);
	list_levels(labels);
	if (has_methods(profile))
		settle_methods(labels);
}

void labels_free(struct labels *labels)
{
	vector_free(&labels->all);
	free(labels->of_function);
	free(labels->first_level);
	free(labels->levels);
	table_free(&labels->table);
	arena_free(&labels->arena);
}

uint32_t labels_add_thread(struct labels *labels, const char *name)
{
	return intern_label(labels, (struct label){ .kind = LABEL_THREAD, .name = name });
}

uint32_t labels_add_absent(struct labels *labels, const char *name)
{
	return intern_label(labels, (struct label){ .kind = LABEL_USER, .name = name });
}

void labels_of_stack(const struct labels *labels, uint32_t stack, struct label_path *path)
{
	const struct stack *frames = labels->profile->stacks.items[stack];

	path->ids.count = 0;
	for (uint32_t i = frames->depth; i--;) {
		const uint32_t *first = &labels->first_level[frames->locations[i]];

		for (uint32_t level = first[0]; level < first[1]; level++)
			vector_push(&path->ids, labels->levels[level]);
	}
}
