#include "profile/profile.h"

struct profile *profile_new(void)
{
	return NEW(struct profile);
}

void profile_free(struct profile *profile)
{
	if (!profile)
		return;
	profile_end_merging(profile);
	vector_free(&profile->hosts);
	vector_free(&profile->recordings);
	vector_free(&profile->events);
	vector_free(&profile->tasks);
	vector_free(&profile->binaries);
	vector_free(&profile->symbols);
	vector_free(&profile->functions);
	vector_free(&profile->locations);
	vector_free(&profile->stacks);
	vector_free(&profile->tallies);
	vector_free(&profile->columns);
	vector_free(&profile->cells);
	vector_free(&profile->timeline);
	vector_free(&profile->blocks);
	vector_free(&profile->histories);
	vector_free(&profile->history_starts);
	string_set_free(&profile->strings);
	arena_free(&profile->arena);
	free(profile);
}

static bool is_high_stray(const struct function *function)
{
	return function->binary->kind == BINARY_NO_FILE && (int64_t)function->offset < 0;
}

/* False if the location cannot be the kernel's. */
static bool mark_if_stray(struct profile *profile, uint32_t location)
{
	const struct function *function =
		location_real_level(&profile->locations.items[location])->function;

	if (!is_high_stray(function))
		return binary_kind_is_kernel(function->binary->kind);
	profile->functions.items[function->id]->is_kernel_stray = true;
	return true;
}

void profile_mark_kernel_strays(struct profile *profile)
{
	/* A branch's ends are real code, and may be in the kernel whatever the sample's mode. */
	bool has_branches = profile->holds_branches || profile->holds_history;
	bool has_strays = false;

	vector_for_each(function, &profile->functions) {
		has_strays |= is_high_stray(*function);
		(*function)->is_kernel_stray = has_branches && is_high_stray(*function);
	}
	if (!has_strays || has_branches)
		return;
	vector_for_each(tally, &profile->tallies) {
		const struct stack *stack;

		if (tally->mode == CPU_MODE_USER)
			continue;
		mark_if_stray(profile, tally->leaf);
		stack = profile->stacks.items[tally->stack];
		/* The user's part starts with the instruction that entered the kernel. */
		for (uint32_t i = 0; i < stack->depth; i++) {
			if (!mark_if_stray(profile, stack->locations[i]))
				break;
		}
	}
}

const char *profile_string(struct profile *profile, const char *text)
{
	return text ? string_set_add(&profile->strings, text) : NULL;
}

/* The count of columns if there is none. */
static size_t find_column(const struct profile *profile, const char *name)
{
	size_t index = 0;

	while (index < profile->columns.count &&
	       !string_equals(profile->columns.items[index].name, name))
		index++;
	return index;
}

bool profile_has_column(const struct profile *profile, const char *column)
{
	return find_column(profile, column) < profile->columns.count;
}

union tally_cell tally_cell(const struct profile *profile, const struct tally *tally,
			    const char *column)
{
	size_t row = (size_t)(tally - profile->tallies.items), width = profile->columns.count;
	size_t index = find_column(profile, column);

	return index < width ? profile->cells.items[row * width + index] : (union tally_cell){ 0 };
}

uint64_t profile_duration(const struct profile *profile)
{
	uint64_t longest = 0;

	vector_for_each(host, &profile->hosts) {
		if ((*host)->first_time <= (*host)->last_time)
			longest = MAX(longest, (*host)->last_time - (*host)->first_time);
	}
	return longest;
}

uint64_t profile_lost_samples(const struct profile *profile)
{
	uint64_t lost = 0;

	vector_for_each(recording, &profile->recordings)
		lost += (*recording)->lost_samples;
	return lost;
}

struct device_facts profile_facts(struct profile *profile, struct device_facts facts)
{
	for (size_t i = 0; i < FACT_COUNT; i++)
		facts.of[i] = profile_string(profile, facts.of[i]);
	return facts;
}
