/* What a reader needs to act on a finding: its kind, its callers, its line and its thread. */
#include "model/compare/explanation.h"

/* A callee, or the function's own code, is named if it has this share of the change. */
#define MOST_OF_IT 0.7
/* A thread is named if it has this share of the change, and at most half of what there was. */
#define NEARLY_ALL 0.85

/* Adds amounts up by a 64-bit key, and keeps the first thing that came with each key. */
struct ballot {
	struct table by_key;
	VECTOR(struct ballot_choice *) choices;
	struct arena arena;
};

struct ballot_choice {
	const void *first;
	struct amount amount;
};

/* The ballots of one finding. */
struct describer {
	struct ballot callees, callers, lines, threads;
	double inlined_lead; /* The weight in code that is inlined into it, less that in its calls.
			      */
};

static struct amount *ballot_amount(struct ballot *ballot, uint64_t key, const void *thing)
{
	struct ballot_choice *choice = table_get(&ballot->by_key, key);

	if (!choice) {
		choice = ARENA_NEW(&ballot->arena, struct ballot_choice);
		choice->first = thing;
		table_put(&ballot->by_key, key, choice);
		vector_push(&ballot->choices, choice);
	}
	return &choice->amount;
}

static double part_of_change(const struct ballot_choice *choice, const struct finding *finding)
{
	return amount_change(&choice->amount) / amount_change(&finding->amount);
}

/* The choice with the most of the finding's change, or a zeroed one. It frees the ballot. */
static struct ballot_choice ballot_close(struct ballot *ballot, const struct finding *finding)
{
	struct ballot_choice best = { 0 };

	vector_for_each(choice, &ballot->choices) {
		if (choice == ballot->choices.items ||
		    part_of_change(*choice, finding) > part_of_change(&best, finding))
			best = **choice;
	}
	table_free(&ballot->by_key);
	vector_free(&ballot->choices);
	arena_free(&ballot->arena);
	return best;
}

/* The side whose code a finding is shown in. */
static enum side heavier_side(const struct finding *finding)
{
	return amount_change(&finding->amount) > 0 ? SIDE_NEW : SIDE_OLD;
}

static void count_path(const struct alignment *alignment, const struct aligned_path *path,
		       const struct finding *finding, struct describer *describer)
{
	uint32_t at = path_find_recorded(path, finding->function->id);
	struct amount shown = { 0 };
	uint32_t callee;

	if (at == NOT_IN_PATH)
		return;
	callee = at ? path->recorded[at - 1] : finding->function->id;
	amount_add(ballot_amount(&describer->callees, callee, alignment->names.items[callee]),
		   &path->amount, 1);
	/* The sides may spell the same callers differently, so only the one that is shown votes. */
	shown.mean[heavier_side(finding)] = path->amount.mean[heavier_side(finding)];
	amount_add(ballot_amount(&describer->callers,
				 hash_bytes(path->recorded + at,
					    (path->recorded_depth - at) * sizeof(uint32_t)),
				 path),
		   &shown, 1);
}

/* The name's innermost level, or NULL. *has_inlined says whether the next one is inlined into it.
 */
static const struct level *find_level(const struct aligned_side *side, const struct tally *tally,
				      uint32_t name, bool *has_inlined)
{
	const struct stack *stack = side->input.profile->stacks.items[tally->stack];

	for (uint32_t i = 0; i < stack->depth; i++) {
		const struct location *location =
			&side->input.profile->locations.items[stack->locations[i]];

		for (uint32_t j = 0; j < location->level_count; j++) {
			*has_inlined = j > 0;
			if (side->name_of_function[location->levels[j].function->id] == name)
				return &location->levels[j];
		}
	}
	return NULL;
}

static void count_tallies(const struct explanation *explanation, const uint32_t *owners,
			  enum side side, struct describer *describers)
{
	const struct aligned_side *own = &explanation->alignment->sides[side];
	const struct profile *profile = own->input.profile;

	for (size_t i = 0; i < profile->tallies.count; i++) {
		uint32_t owner =
			own->path_of_tally[i] == NO_PATH ? 0 : owners[own->path_of_tally[i]];
		const struct tally *tally = &profile->tallies.items[i];
		const char *thread = profile->tasks.items[tally->task]->comm;
		const struct finding *finding;
		const struct level *level;
		bool has_inlined = false;

		if (!owner--)
			continue;
		finding = &explanation->findings.items[owner];
		ballot_amount(&describers[owner].threads, hash_string(thread), thread)
			->mean[side] += own->weight_of_tally[i];
		level = side == heavier_side(finding)
				? find_level(own, tally, finding->function->id, &has_inlined)
				: NULL;
		if (level)
			describers[owner].inlined_lead +=
				has_inlined ? own->weight_of_tally[i] : -own->weight_of_tally[i];
		if (level && level->file && level->line)
			ballot_amount(&describers[owner].lines,
				      hash_combine((uintptr_t)level->file, level->line), level)
				->mean[side] += own->weight_of_tally[i];
	}
}

static void choose_kind(struct finding *finding, struct ballot_choice callee)
{
	if (finding->function->is_one_sided)
		finding->kind = heavier_side(finding) == SIDE_NEW ? CHANGE_NEW : CHANGE_GONE;
	else if (part_of_change(&callee, finding) < MOST_OF_IT)
		finding->kind = CHANGE_SPREAD;
	else
		finding->kind =
			callee.first == finding->function ? CHANGE_IN_OWN_CODE : CHANGE_IN_CALLEE;
	if (finding->kind == CHANGE_IN_CALLEE)
		finding->callee = callee.first;
	if (!finding->callee || finding->reached == finding->callee)
		finding->reached = NULL;
}

/* The frames that start a thread are the same for all findings, and are left out. */
static void choose_path(const struct alignment *alignment, struct finding *finding,
			const struct aligned_path *path)
{
	uint32_t at = path ? path_find_recorded(path, finding->function->id) : 0;

	for (uint32_t i = path ? path->recorded_depth - 1 : 0; i > at; i--) {
		const struct matched_name *caller = alignment->names.items[path->recorded[i]];

		if (caller != finding->function &&
		    (finding->path.count ? caller != *vector_last(&finding->path)
					 : !caller->is_runtime || finding->function->is_runtime))
			vector_push(&finding->path, caller);
	}
	vector_push(&finding->path, finding->function);
}

/* A thread that the lighter side lacks may just be the program under another name. */
static void choose_thread(struct finding *finding, struct ballot_choice thread)
{
	enum side lighter = heavier_side(finding) == SIDE_NEW ? SIDE_OLD : SIDE_NEW;

	if (part_of_change(&thread, finding) >= NEARLY_ALL && thread.amount.mean[lighter] > 0 &&
	    thread.amount.mean[lighter] <= finding->amount.mean[lighter] / 2)
		finding->thread = thread.first;
}

void explanation_describe(struct explanation *explanation, const uint32_t *owners)
{
	const struct alignment *alignment = explanation->alignment;
	AUTO_FREE struct describer *describers =
		must_zalloc(explanation->findings.count, sizeof(*describers));

	for (size_t i = 0; i < alignment->paths.count; i++) {
		if (owners[i])
			count_path(alignment, &alignment->paths.items[i],
				   &explanation->findings.items[owners[i] - 1],
				   &describers[owners[i] - 1]);
	}
	count_tallies(explanation, owners, SIDE_OLD, describers);
	count_tallies(explanation, owners, SIDE_NEW, describers);
	for (size_t i = 0; i < explanation->findings.count; i++) {
		struct finding *finding = &explanation->findings.items[i];
		const struct level *level = ballot_close(&describers[i].lines, finding).first;

		finding->file = level ? level->file : NULL;
		finding->line = level ? level->line : 0;
		choose_kind(finding, ballot_close(&describers[i].callees, finding));
		finding->is_callee_inlined = finding->callee && describers[i].inlined_lead > 0;
		choose_path(alignment, finding,
			    ballot_close(&describers[i].callers, finding).first);
		choose_thread(finding, ballot_close(&describers[i].threads, finding));
	}
}
