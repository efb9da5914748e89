/*
 * Functions that only one side has are left out while changes are sought, since most were merely
 * inlined or renamed. Here we ask whether one of them is the cause of a change that was found.
 */
#include <math.h>

#include "model/compare/search.h"

#define MOST_OF_IT 0.5
#define NEARLY_ALL 0.8
#define NOTABLE_SHARE 0.25

/* What the members of a set have of one one-sided function. */
struct one_sided_use {
	struct amount amount;
	double called_change; /* Where the set's function is above it. */
	const struct path_cursor *last_member;
};

static void count_one_sided(const struct change_search *search, const struct path_set *set,
			    struct one_sided_use *uses)
{
	vector_for_each(member, &set->members) {
		const struct aligned_path *path = search_path(search, member);
		bool is_called = set->name == UNSHARED_NAME;

		for (uint32_t i = path->recorded_depth; i--;) {
			struct one_sided_use *use = &uses[path->recorded[i]];

			is_called |= path->recorded[i] == set->name;
			if (!search->alignment->names.items[path->recorded[i]]->is_one_sided ||
			    use->last_member == member)
				continue;
			use->last_member = member;
			amount_add(&use->amount, &path->amount, 1);
			use->called_change += is_called ? amount_change(&path->amount) : 0;
		}
	}
}

/*
 * A one-sided callee with most of the change is its cause. A one-sided caller is so only if the
 * set would be much as before without it; otherwise it is an old caller under another name.
 */
static bool is_cause(const struct path_set *set, const struct matched_name *name,
		     const struct one_sided_use *use)
{
	double change = amount_change(&set->amount);
	struct amount rest = amount_without(set->amount, &use->amount);
	double lighter = MIN(set->amount.mean[SIDE_OLD], set->amount.mean[SIDE_NEW]);

	if (set->name == UNSHARED_NAME)
		return use->called_change / change > 0;
	if (use->called_change / change >= MOST_OF_IT)
		return true;
	if (amount_change(&use->amount) / change < NEARLY_ALL ||
	    MIN(rest.mean[SIDE_OLD], rest.mean[SIDE_NEW]) < MOST_OF_IT * lighter)
		return false;
	/* Where the set was next to nothing before, that proves little, so it must hold all of the
	 * caller. */
	return lighter >= NOTABLE_SHARE * fabs(change) ||
	       amount_of_both(&use->amount) >= NEARLY_ALL * amount_of_both(&name->inclusive);
}

/* The program's own functions come before the runtime's, and then the heavier before the lighter.
 */
static bool is_better_cause(const struct matched_name *a, const struct matched_name *b,
			    const struct one_sided_use *uses)
{
	if (a->is_runtime != b->is_runtime)
		return b->is_runtime;
	return amount_of_both(&uses[a->id].amount) > amount_of_both(&uses[b->id].amount);
}

const struct matched_name *search_one_sided_cause(const struct change_search *search,
						  const struct path_set *set)
{
	const struct alignment *alignment = search->alignment;
	AUTO_FREE struct one_sided_use *uses = must_zalloc(alignment->names.count, sizeof(*uses));
	const struct matched_name *best = NULL;

	count_one_sided(search, set, uses);
	vector_for_each(member, &set->members) {
		const struct aligned_path *path = search_path(search, member);

		for (uint32_t i = path->recorded_depth; i--;) {
			const struct matched_name *name = alignment->names.items[path->recorded[i]];
			/* A library function that is used for the first time is its caller's doing.
			 */
			bool is_eligible = name->is_one_sided &&
					   (!name->is_runtime || set->name == UNSHARED_NAME);

			if (is_eligible && is_cause(set, name, &uses[name->id]) &&
			    (!best || is_better_cause(name, best, uses)))
				best = name;
		}
	}
	return best;
}
