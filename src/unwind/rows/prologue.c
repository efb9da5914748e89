/* Finds where a function starts, for want of a symbol. */
#include "base/alloc.h"
#include "unwind/witness.h"

#define MAX_START_DISTANCE 32768 /* Bytes searched back. */
#define MAX_START_CANDIDATES 24
#define FIRST_CANDIDATES 4 /* The later ones get fewer steps. */
#define LATER_STEPS (MAX_STEPS / 8)
#define MAX_PROLOGUE_GAP 32 /* Bytes between two parts of one prologue. */
#define MAX_PROLOGUE_PARTS 8
#define X86_ALIGNMENT 16 /* Of functions, and of the stack at a call. */
#define X86_LONGEST_PADDING 11

#define FLOW_BIT(flow) (1U << (flow))
#define SURE_ENDS (FLOW_BIT(FLOW_PADDING) | FLOW_BIT(FLOW_RETURN) | FLOW_BIT(FLOW_STOP))
#define POSSIBLE_ENDS \
	(SURE_ENDS | FLOW_BIT(FLOW_CALL) | FLOW_BIT(FLOW_JUMP) | FLOW_BIT(FLOW_INDIRECT_JUMP))

/* Whether an instruction takes stack space, or starts to save the return address without any. */
static bool opens_frame(const struct code *code, uint64_t address, bool is_thumb)
{
	const struct arch *arch = code->arch;
	struct instruction in;

	code_decode(code, address, (struct decoder_mode){ .is_thumb = is_thumb }, &in);
	for (size_t i = 0; i < in.operation_count && in.flow != FLOW_STOP; i++) {
		const struct operation *op = &in.operations[i];

		if (op->kind == OPERATION_ADD && op->target == arch->sp && op->source == arch->sp &&
		    op->value < 0)
			return true;
		if (op->source == REGISTER_SPECIAL_LINK ||
		    (arch->cfa_bias && op->kind == OPERATION_STORE && op->target == arch->link))
			return true;
	}
	return false;
}

static bool pushes_preserved_register(const struct code *code, uint64_t address)
{
	struct instruction in;

	code_decode(code, address, (struct decoder_mode){ 0 }, &in);
	return code->arch->is_64 && in.operation_count > 1 &&
	       in.operations[0].kind == OPERATION_STORE &&
	       (code->arch->code.preserved_registers >> in.operations[0].target & 1);
}

static bool follows_one_of(const struct code *code, uint64_t address, unsigned flows)
{
	struct instruction in;

	for (unsigned size = 1; size <= X86_LONGEST_PADDING; size++) {
		code_decode(code, address - size, (struct decoder_mode){ 0 }, &in);
		/* Only int3 and hlt are common stops; most others are undecodable bytes. */
		if (in.size == size && !in.may_fall_through && (flows & FLOW_BIT(in.flow)) &&
		    (in.flow != FLOW_STOP || size == 1))
			return true;
	}
	return false;
}

/* On x86 any byte may look like a push, and i386 pushes arguments anywhere. */
static bool is_x86_candidate(const struct code *code, const struct code_site *site,
			     uint64_t address)
{
	struct cursor before = code_cursor(code, address - sizeof(uint32_t));

	if (pushes_preserved_register(code, address) &&
	    follows_one_of(code, address, POSSIBLE_ENDS))
		return true;
	if (address % X86_ALIGNMENT || (!site->follows_call && !code->arch->is_64))
		return false;
	/* The linker fills the gap before a section with zeros. */
	if (opens_frame(code, address, false))
		return !cursor_u32(&before) || follows_one_of(code, address, SURE_ENDS);
	return site->follows_call && follows_one_of(code, address, SURE_ENDS);
}

static bool is_candidate(const struct code *code, const struct code_site *site, uint64_t address)
{
	if (address == site->pc && site->follows_call)
		return false;
	if (code->arch->link == REGISTER_NONE)
		return is_x86_candidate(code, site, address);
	return opens_frame(code, address, site->is_thumb) &&
	       !code_is_literal(code, address, site->is_thumb);
}

/* Moves a start back over earlier parts of its prologue, such as pushes of variadic arguments. */
static void widen_prologue(const struct code *code, const struct code_site *site, uint64_t start,
			   struct answer *best)
{
	const struct code_site inner = { .pc = start, .is_thumb = site->is_thumb };
	uint8_t step = code->arch->code.alignment;
	unsigned parts = 0;
	struct answer wider;

	for (uint64_t at = start - step; start - at <= MAX_PROLOGUE_GAP; at -= step) {
		if (!is_candidate(code, &inner, at) ||
		    !witness_from(code, &inner, at, MAX_PROLOGUE_GAP, &wider) ||
		    wider.confidence != SURE)
			continue;
		witness_from(code, site, at, MAX_STEPS, &wider);
		if (wider.confidence >= best->confidence)
			*best = wider;
		if (++parts == MAX_PROLOGUE_PARTS)
			return;
	}
}

/* Whether a run from a guessed start has seen the frame that a call or a return would need. */
static bool has_whole_frame(const struct arch *arch, const struct code_site *site,
			    const struct unwind_row *row)
{
	if (arch->link != REGISTER_NONE)
		return row->registers[arch->link].kind != PLACE_SAME;
	return !site->follows_call || row->cfa.offset % X86_ALIGNMENT == 0 ||
	       row->cfa.base != arch->sp;
}

void witness_from_guessed_start(const struct code *code, const struct code_site *site,
				struct answer *best)
{
	const struct arch *arch = code->arch;
	uint64_t range = MIN(site->pc - code->address, MAX_START_DISTANCE);
	unsigned candidates = 0;
	struct answer answer;

	best->confidence = NO_ANSWER;
	for (uint64_t back = 0; back <= range && candidates < MAX_START_CANDIDATES;
	     back += arch->code.alignment) {
		uint64_t at = site->pc - back;

		if (at && at == site->entry_point && (back || !site->follows_call)) {
			if (witness_from(code, site, at, MAX_STEPS, &answer) &&
			    best->confidence < IF_CALLS_RETURN)
				answer_outermost(arch, best);
			return;
		}
		if (!is_candidate(code, site, at))
			continue;
		candidates++;
		witness_from(code, site, at,
			     candidates > FIRST_CANDIDATES ? LATER_STEPS : MAX_STEPS, &answer);
		/* A nearer start that leads straight here outweighs a call that may not return. */
		if (answer.confidence < best->confidence || !answer.confidence)
			continue;
		if (answer.confidence >= IF_CALLS_RETURN &&
		    has_whole_frame(arch, site, &answer.row)) {
			*best = answer;
			widen_prologue(code, site, at, best);
			return;
		}
		if (arch->link != REGISTER_NONE && answer.confidence > best->confidence &&
		    (answer.confidence >= IF_CALLS_RETURN ||
		     (candidates == 1 && (site->follows_call || answer.confidence == IF_CASE))))
			*best = answer;
	}
}
