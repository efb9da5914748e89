/*
 * Where a change starts. A function that grew is only a lead: its callers grew with it, and it may
 * have grown because of a callee. So we go down to the code that holds the change, and then up for
 * as long as some callers have it and others do not.
 */
#include <math.h>

#include "model/compare/search.h"

/* In standard deviations of sampling noise. */
#define CLEAR_SCORE 3.0
/* A part with this share of a change stands for all of it. */
#define NEARLY_ALL 0.9
/* A part with less than this share of the old weight cannot show that its whole is uneven. */
#define NOTABLE_SHARE 0.05
/* Parts grew alike if their growth differs from the whole's by less than this share of it. */
#define LIKE_GROWTH 0.25
/* A part has been spared by a change if it has less than this share of the growth. */
#define SPARED_GROWTH 0.3
/* With less than this share of a change, a part is one of many that have it. */
#define ONE_OF_MANY 0.3
#define NO_SUSPECT UINT32_MAX

/* The share of a set's paths that one suspect has. */
struct set_part {
	struct amount amount;
	uint64_t height; /* Above the leaves, summed over its paths. It breaks ties. */
	const struct path_cursor *last_member;
};

struct origin_tracer {
	const struct change_search *search;
	struct grain grain;
	double direction;	/* 1 for growth, -1 for a saving. */
	struct set_part *parts; /* By suspect. */
	VECTOR(suspect_id) used_parts;
};

/* How far the amount moved in the direction of the change that is being traced. */
static double advance(const struct origin_tracer *tracer, const struct amount *amount)
{
	return tracer->direction * amount_change(amount);
}

static double growth(const struct origin_tracer *tracer, const struct amount *amount)
{
	return tracer->direction * amount_growth(amount, tracer->grain);
}

static bool has_clearly_changed(const struct origin_tracer *tracer, const struct amount *amount)
{
	return advance(tracer, amount) >= tracer->search->least_change &&
	       sampling_score(amount, tracer->grain) >= CLEAR_SCORE;
}

static bool clearly_differ(const struct origin_tracer *tracer, const struct amount *a,
			   const struct amount *b)
{
	double noise =
		hypot(amount_growth_noise(a, tracer->grain), amount_growth_noise(b, tracer->grain));

	return fabs(growth(tracer, a) - growth(tracer, b)) >= CLEAR_SCORE * noise;
}

/* Whether other clearly did not share in what happened to changed. */
static bool is_spared(const struct origin_tracer *tracer, const struct amount *other,
		      const struct amount *changed)
{
	/* Code that is new or gone has no growth to compare, so it is held against a small one. */
	bool is_one_sided = MIN(changed->mean[SIDE_OLD], changed->mean[SIDE_NEW]) == 0;

	return growth(tracer, other) < SPARED_GROWTH * growth(tracer, changed) &&
	       (is_one_sided ? amount_growth_noise(other, tracer->grain) * CLEAR_SCORE < 1
			     : clearly_differ(tracer, other, changed));
}

static void clear_parts(struct origin_tracer *tracer)
{
	vector_for_each(suspect, &tracer->used_parts)
		tracer->parts[*suspect] = (struct set_part){ 0 };
	tracer->used_parts.count = 0;
}

static void add_to_part(struct origin_tracer *tracer, suspect_id suspect,
			const struct path_cursor *member, uint32_t height)
{
	struct set_part *part = &tracer->parts[suspect];

	if (part->last_member == member)
		return;
	if (!part->last_member)
		vector_push(&tracer->used_parts, suspect);
	part->last_member = member;
	part->height += height;
	amount_add(&part->amount, &search_path(tracer->search, member)->amount, 1);
}

static void split_by_callees(struct origin_tracer *tracer, const struct path_set *set)
{
	clear_parts(tracer);
	vector_for_each(member, &set->members) {
		const uint32_t *names = search_path(tracer->search, member)->shared;

		add_to_part(tracer, suspect_of_own_code(names[0]), member, 0);
		for (uint32_t i = 0; i < member->at; i++)
			add_to_part(tracer, suspect_with_callees(names[i]), member, i + 1);
	}
}

/* If all under a function grew by one factor, it was called more often, or did more of everything.
 */
static bool grew_evenly(const struct origin_tracer *tracer, const struct path_set *set)
{
	double whole = growth(tracer, &set->amount);

	vector_for_each(suspect, &tracer->used_parts) {
		const struct amount *part = &tracer->parts[*suspect].amount;
		struct amount rest = amount_without(set->amount, part);
		bool is_notable =
			part->mean[SIDE_OLD] >= NOTABLE_SHARE * set->amount.mean[SIDE_OLD] ||
			part->mean[SIDE_NEW] >= NOTABLE_SHARE * set->amount.mean[SIDE_NEW];

		if (is_notable && fabs(growth(tracer, part) - whole) > LIKE_GROWTH * fabs(whole) &&
		    clearly_differ(tracer, part, &rest))
			return false;
	}
	return true;
}

/* Whether a part has all of an even change, and did not stay the same under its other callers. */
static bool stands_for_whole(const struct origin_tracer *tracer, const struct path_set *set,
			     suspect_id suspect)
{
	const struct amount *part = &tracer->parts[suspect].amount;
	struct amount rest = amount_without(set->amount, part);
	struct amount elsewhere = amount_without(tracer->search->unexplained[suspect], part);

	return advance(tracer, part) >= NEARLY_ALL * advance(tracer, &set->amount) &&
	       !(has_clearly_changed(tracer, &rest) && !is_spared(tracer, &rest, part)) &&
	       !is_spared(tracer, &elsewhere, part);
}

static bool is_outermost(const struct origin_tracer *tracer, const struct path_set *set)
{
	vector_for_each(member, &set->members) {
		if (member->at + 1 < search_path(tracer->search, member)->depth)
			return false;
	}
	return true;
}

/* Many callees that grew by one factor have one cause in their caller, though others were spared.
 */
static bool is_one_of_many_alike(const struct origin_tracer *tracer, const struct path_set *set,
				 const struct amount *part)
{
	double own = growth(tracer, part);

	vector_for_each(suspect, &tracer->used_parts) {
		const struct amount *other = &tracer->parts[*suspect].amount;

		if (advance(tracer, other) >= ONE_OF_MANY * advance(tracer, &set->amount) ||
		    (has_clearly_changed(tracer, other) &&
		     fabs(growth(tracer, other) - own) > LIKE_GROWTH * own &&
		     clearly_differ(tracer, other, part)))
			return false;
	}
	return true;
}

/* The part whose change is the clearest, and the deepest of equals; NO_SUSPECT if none will do. */
static suspect_id choose_callee(const struct origin_tracer *tracer, const struct path_set *set)
{
	bool is_even = grew_evenly(tracer, set);
	suspect_id best = NO_SUSPECT;
	double best_score = 0;

	vector_for_each(suspect, &tracer->used_parts) {
		const struct set_part *part = &tracer->parts[*suspect];
		double score;

		if (!has_clearly_changed(tracer, &part->amount) ||
		    (is_even && !stands_for_whole(tracer, set, *suspect)))
			continue;
		score = sampling_score(&part->amount, tracer->grain);
		if (score > best_score ||
		    (score == best_score && part->height < tracer->parts[best].height)) {
			best = *suspect;
			best_score = score;
		}
	}
	/* To name `main` would say less than its callees do. */
	if (best != NO_SUSPECT && !is_outermost(tracer, set) &&
	    is_one_of_many_alike(tracer, set, &tracer->parts[best].amount))
		return NO_SUSPECT;
	return best;
}

/* Keeps the members that have the suspect below their cursors, and moves those to its outermost
 * frame. */
static void narrow_to_callee(const struct origin_tracer *tracer, struct path_set *set,
			     suspect_id suspect)
{
	size_t kept = 0;

	vector_for_each(member, &set->members) {
		const uint32_t *names = search_path(tracer->search, member)->shared;
		uint32_t end = suspect_is_own_code(suspect) ? 1 : member->at;

		while (end && names[end - 1] != suspect_name(suspect))
			end--;
		if (end)
			set->members.items[kept++] = (struct path_cursor){ member->path, end - 1 };
	}
	set->members.count = kept;
	set->name = suspect_name(suspect);
	set->amount = tracer->parts[suspect].amount;
}

static suspect_id descend(struct origin_tracer *tracer, suspect_id suspect, struct path_set *set)
{
	while (!suspect_is_own_code(suspect)) {
		suspect_id callee;

		split_by_callees(tracer, set);
		callee = choose_callee(tracer, set);
		if (callee == NO_SUSPECT)
			break;
		narrow_to_callee(tracer, set, callee);
		suspect = callee;
	}
	return suspect;
}

/* Gives the caller that has the most of the change, or NO_SUSPECT. *called is what all callers
 * have.
 */
static suspect_id split_by_callers(struct origin_tracer *tracer, const struct path_set *set,
				   struct amount *called)
{
	suspect_id best = NO_SUSPECT;

	clear_parts(tracer);
	*called = (struct amount){ 0 };
	vector_for_each(member, &set->members) {
		const struct aligned_path *path = search_path(tracer->search, member);

		if (member->at + 1 == path->depth || tracer->search->is_explained[member->path])
			continue;
		add_to_part(tracer, suspect_with_callees(path->shared[member->at + 1]), member, 0);
		amount_add(called, &path->amount, 1);
	}
	vector_for_each(suspect, &tracer->used_parts) {
		if (best == NO_SUSPECT || advance(tracer, &tracer->parts[*suspect].amount) >
						  advance(tracer, &tracer->parts[best].amount))
			best = *suspect;
	}
	return best;
}

/* Whether the other callers together, or a notable one of them, did not share this caller's change.
 */
static bool spares_a_caller(const struct origin_tracer *tracer, suspect_id caller,
			    const struct amount *called)
{
	const struct amount *changed = &tracer->parts[caller].amount;
	struct amount others = amount_without(*called, changed);

	vector_for_each(suspect, &tracer->used_parts) {
		const struct amount *other = &tracer->parts[*suspect].amount;

		if (*suspect != caller &&
		    other->mean[SIDE_OLD] >= NOTABLE_SHARE * called->mean[SIDE_OLD] &&
		    is_spared(tracer, other, changed))
			return true;
	}
	return tracer->used_parts.count > 1 && is_spared(tracer, &others, changed);
}

/* Whether earlier findings took notable callers away, which only makes this one seem the only one.
 */
static bool had_other_callers(const struct origin_tracer *tracer, const struct path_set *set,
			      suspect_id caller)
{
	double taken = 0;

	vector_for_each(member, &set->members) {
		const struct aligned_path *path = search_path(tracer->search, member);

		if (tracer->search->is_explained[member->path] && member->at + 1 < path->depth &&
		    path->shared[member->at + 1] != suspect_name(caller))
			taken += path->amount.mean[SIDE_OLD];
	}
	return taken > NOTABLE_SHARE * amount_of_both(&tracer->parts[caller].amount);
}

static void narrow_to_caller(const struct origin_tracer *tracer, struct path_set *set,
			     suspect_id caller)
{
	size_t kept = 0;

	vector_for_each(member, &set->members) {
		const struct aligned_path *path = search_path(tracer->search, member);

		if (member->at + 1 < path->depth &&
		    path->shared[member->at + 1] == suspect_name(caller))
			set->members.items[kept++] =
				(struct path_cursor){ member->path, member->at + 1 };
	}
	set->members.count = kept;
	set->name = suspect_name(caller);
	set->amount = tracer->parts[caller].amount;
}

static void copy_unexplained(const struct change_search *search, struct path_set *to,
			     const struct path_set *from)
{
	to->name = from->name;
	to->amount = from->amount;
	to->members.count = 0;
	vector_for_each(member, &from->members) {
		if (!search->is_explained[member->path])
			vector_push(&to->members, *member);
	}
}

/*
 * Follows the change up through its callers, and leaves in origin the highest one that has it while
 * another does not. The runtime's functions give way to their caller if they have just one that
 * matters: a wait in `schedule` is better known by the function that asked for it.
 */
static void ascend(struct origin_tracer *tracer, struct path_set *climber, struct path_set *origin)
{
	struct matched_name *const *names = tracer->search->alignment->names.items;
	struct amount called;
	suspect_id caller;

	while ((caller = split_by_callers(tracer, climber, &called)) != NO_SUSPECT) {
		const struct amount *part = &tracer->parts[caller].amount;
		bool is_fork = has_clearly_changed(tracer, part) &&
			       spares_a_caller(tracer, caller, &called);

		/* Paths that are cut here do not count against the caller, unless they are most. */
		if (!is_fork && (advance(tracer, part) < NEARLY_ALL * advance(tracer, &called) ||
				 advance(tracer, part) < advance(tracer, &origin->amount) / 2))
			return;
		is_fork |= had_other_callers(tracer, climber, caller);
		narrow_to_caller(tracer, climber, caller);
		if (is_fork ||
		    (names[origin->name]->is_runtime && !names[climber->name]->is_runtime))
			copy_unexplained(tracer->search, origin, climber);
	}
}

/* Going down starts from a recursive function's outermost frame. */
static void move_to_outermost(const struct change_search *search, struct path_set *set)
{
	vector_for_each(member, &set->members) {
		const struct aligned_path *path = search_path(search, member);

		for (member->at = path->depth - 1; path->shared[member->at] != set->name;)
			member->at--;
	}
}

/* Fills calls with all of the set's function's calls of the next function down. */
static void gather_calls(const struct change_search *search, const struct path_set *set,
			 struct path_set *calls)
{
	const struct path_cursor *example = set->members.items;
	uint32_t callee = search_path(search, example)->shared[example->at - 1];
	size_t kept = 0;

	search_gather(search, suspect_with_callees(set->name), calls);
	vector_for_each(member, &calls->members) {
		const struct aligned_path *path = search_path(search, member);

		if (member->at && path->shared[member->at - 1] == callee)
			calls->members.items[kept++] = *member;
		else
			amount_add(&calls->amount, &path->amount, -1);
	}
	calls->members.count = kept;
}

/* For a set that has been followed up from the function that it reached. */
static struct traced_change judge_calls(const struct origin_tracer *tracer, struct path_set *set,
					const struct matched_name *reached)
{
	struct traced_change result = { 0 };
	struct path_set calls = { 0 };

	gather_calls(tracer->search, set, &calls);
	if (amount_of_both(&set->amount) < NEARLY_ALL * amount_of_both(&calls.amount))
		result.reached = reached;
	result.is_void = result.reached && reached->is_runtime &&
			 advance(tracer, &calls.amount) < advance(tracer, &set->amount) / 2;
	if (result.is_void)
		copy_unexplained(tracer->search, set, &calls);
	vector_free(&calls.members);
	return result;
}

struct traced_change search_trace_origin(const struct change_search *search, suspect_id suspect,
					 struct path_set *set)
{
	struct origin_tracer tracer = {
		.search = search,
		.grain = search->alignment->grain,
		.direction = copysign(1, amount_change(&search->unexplained[suspect])),
		.parts = must_zalloc(search->alignment->names.count * 2, sizeof(struct set_part)),
	};
	struct path_set everywhere = { 0 };
	struct traced_change result = { 0 };

	search_gather(search, suspect, set);
	if (!suspect_is_own_code(suspect))
		move_to_outermost(search, set);
	suspect = descend(&tracer, suspect, set);
	/* The code that we came down to may have changed under its other callers too. */
	search_gather(search, suspect, &everywhere);
	if (advance(&tracer, &everywhere.amount) >= NEARLY_ALL * advance(&tracer, &set->amount))
		copy_unexplained(search, set, &everywhere);
	search_add_explained(search, suspect, &everywhere);
	ascend(&tracer, &everywhere, set);
	if (set->name != suspect_name(suspect))
		result = judge_calls(&tracer, set,
				     search->alignment->names.items[suspect_name(suspect)]);
	vector_free(&everywhere.members);
	vector_free(&tracer.used_parts);
	free(tracer.parts);
	return result;
}
