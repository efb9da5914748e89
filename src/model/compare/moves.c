/*
 * Inlining at some calls only, or a frame that one side's stacks skip, moves time between a
 * function and its caller. That looks like a growth and a saving which cancel out, and is no change
 * at all.
 */
#include <math.h>

#include "model/compare/explanation.h"

/* Two changes cancel out if what is left is below this share of either, or within sampling noise.
 */
#define NEGLIGIBLE_REST 0.1
#define CLEAR_SCORE 2.0

static bool is_called_by(const struct finding *callee, const struct finding *caller)
{
	return caller->callee == callee->function ||
	       (callee->path.count > 1 &&
		callee->path.items[callee->path.count - 2] == caller->function);
}

static bool is_move(const struct alignment *alignment, const struct finding *a,
		    const struct finding *b)
{
	double first = amount_change(&a->amount), second = amount_change(&b->amount);
	double smaller = MIN(fabs(first), fabs(second));
	struct amount both = a->amount;

	amount_add(&both, &b->amount, 1);
	if (first * second >= 0 ||
	    (a->function != b->function && !is_called_by(a, b) && !is_called_by(b, a)))
		return false;
	return fabs(first + second) < NEGLIGIBLE_REST * smaller ||
	       (fabs(first + second) < smaller / 2 &&
		sampling_score(&both, alignment->grain) < CLEAR_SCORE);
}

void explanation_drop_moves(struct explanation *explanation)
{
	struct finding *findings = explanation->findings.items;
	size_t count = explanation->findings.count, kept = 0;
	AUTO_FREE bool *is_dropped = must_zalloc(count, sizeof(bool));

	for (size_t i = 0; i < count; i++) {
		for (size_t j = i + 1; j < count && !is_dropped[i]; j++) {
			if (!is_dropped[j] &&
			    is_move(explanation->alignment, &findings[i], &findings[j]))
				is_dropped[i] = is_dropped[j] = true;
		}
		if (is_dropped[i])
			vector_free(&findings[i].path);
		else
			findings[kept++] = findings[i];
	}
	explanation->findings.count = kept;
}
