#include "unwind/rows/analysis.h"

#include "unwind/rows/entry_code.h"
#include "unwind/witness.h"

#define MAX_NEARBY_STEPS 40

static bool is_based_on_sp(const struct arch *arch, const struct answer *answer)
{
	return answer->row.cfa.kind == CFA_REGISTER && answer->row.cfa.base == arch->sp;
}

/* One may count from sp and the other from the frame pointer, and still tell of the same frame. */
static bool is_confirmed(const struct arch *arch, const struct answer *ahead,
			 const struct answer *behind)
{
	const struct place *a = &ahead->row.registers[arch_return_register(arch)];
	const struct place *b = &behind->row.registers[arch_return_register(arch)];

	return ahead->confidence == IF_CALLS_RETURN && !is_based_on_sp(arch, behind) &&
	       arch->link != REGISTER_NONE && a->kind == b->kind && a->offset == b->offset;
}

static void analyse(const struct code *code, const struct code_site *site, struct answer *best)
{
	struct answer other = { .confidence = NO_ANSWER };

	if (entry_code_ends_thread(code, site) || entry_code_starts_program(code, site)) {
		answer_outermost(code->arch, best);
		return;
	}
	witness_ahead(code, site, MAX_STEPS, best);
	/* Only the code ahead knows whether some path to here has moved sp by alloca. */
	if (best->confidence == SURE ||
	    (best->confidence == IF_CALLS_RETURN && !is_based_on_sp(code->arch, best)))
		return;
	if (site->function_start)
		witness_from(code, site, site->function_start, MAX_STEPS, &other);
	/* Entry code may run on into a function of another name. */
	if (!other.confidence && best->confidence < IF_CALLS_RETURN &&
	    (!site->function_end || site->pc - site->entry_point < MAX_ENTRY_SIZE)) {
		witness_from_guessed_start(code, site, &other);
		/* A stub after a function with a switch is no case of it. */
		if (best->confidence && other.confidence < IF_CALLS_RETURN)
			return;
	}
	if (other.confidence && other.confidence >= best->confidence &&
	    !is_confirmed(code->arch, best, &other))
		*best = other;
}

bool analysis_row(const struct code *code, const struct code_site *site, struct unwind_row *row)
{
	struct code_site plain = *site;
	struct instruction call;
	struct answer answer;

	if (site->follows_call && code_call_before(code, site->pc, site->is_thumb, &call) &&
	    code_inline_pc_thunk(code, &call))
		plain.follows_call = false;
	analyse(code, &plain, &answer);
	if (answer.confidence)
		*row = answer.row;
	return answer.confidence != NO_ANSWER;
}

bool analysis_nearby_row(const struct code *code, const struct code_site *site,
			 struct unwind_row *row)
{
	struct answer answer;

	witness_ahead(code, site, MAX_NEARBY_STEPS, &answer);
	if (answer.confidence != SURE && site->function_start &&
	    site->pc - site->function_start < MAX_NEARBY_STEPS * sizeof(uint32_t))
		witness_from(code, site, site->function_start, MAX_NEARBY_STEPS, &answer);
	if (answer.confidence == SURE)
		*row = answer.row;
	return answer.confidence == SURE;
}

bool analysis_frameless_row(const struct code *code, const struct code_site *site,
			    struct unwind_row *row)
{
	const struct arch *arch = code->arch;
	struct answer ahead, behind;

	/* Mostly the first call shows a frame pointer, which saves the long search. */
	witness_from(code, site, site->function_start, MAX_NEARBY_STEPS, &behind);
	if (behind.confidence && !is_based_on_sp(arch, &behind))
		return false;
	if (!witness_from(code, site, site->function_start, MAX_STEPS, &behind) ||
	    !behind.confidence || !is_based_on_sp(arch, &behind))
		return false;
	witness_ahead(code, site, MAX_STEPS, &ahead);
	if (ahead.confidence < IF_CALLS_RETURN || !is_based_on_sp(arch, &ahead) ||
	    ahead.row.cfa.offset != behind.row.cfa.offset)
		return false;
	*row = ahead.row;
	return true;
}
