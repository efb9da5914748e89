#include "image/code/blocks.h"

#include "image/code/inline_data.h"

#define ARM_NOP 0xe320f000

/* What the instructions of a block have done so far. The sets have a bit for each register. */
struct block_state {
	uint64_t saved, summed;
	bool has_frame;
};

/*
 * The code after a call, which is another function if the call does not return. That shows when it
 * saves the link register or returns through it, since the call has overwritten that.
 */
struct sequel {
	uint64_t call_end; /* 0 once the code has shown that it goes on from the call. */
	uint64_t start;	   /* After any padding; 0 until then. */
	bool has_lowered_sp;
};

struct sweep {
	struct code_blocks *blocks;
	const struct code *code;
	uint64_t start, end;
	uint8_t *is_data; /* For each byte of the span; NULL where code has no data in it. */
	struct jump_targets cases;

	struct decoder_mode mode;
	uint64_t furthest_branch; /* Up to there, the instruction set stays the same. */
	bool is_in_block, has_block;
	struct block_state state;
	struct sequel sequel;
};

static uint64_t bit_of(unsigned number)
{
	return number < REGISTER_ZERO ? UINT64_C(1) << number : 0;
}

static bool is_padding(const struct code *code, const struct instruction *in)
{
	struct cursor c = code_cursor(code, in->address);
	const struct operation *first = &in->operations[0];
	uint32_t word = in->size == sizeof(uint16_t) ? cursor_u16(&c) : cursor_u32(&c);

	if (in->flow != FLOW_NEXT)
		return in->flow == FLOW_PADDING;
	/* Assemblers also pad with instructions that move a register to itself, or write to none.
	 */
	if (in->operation_count == 1 && first->kind == OPERATION_ADD && !first->value)
		return first->target == first->source;
	return code->arch->code.has_thumb && (!word || word == ARM_NOP);
}

static void start_block(struct sweep *sweep, uint64_t address)
{
	vector_push(&sweep->blocks->all,
		    (struct code_block){ address, address, .is_thumb = sweep->mode.is_thumb,
					 .is_first = !sweep->has_block });
	sweep->is_in_block = sweep->has_block = true;
	sweep->state = (struct block_state){ 0 };
	sweep->sequel = (struct sequel){ 0 };
}

static bool lowers_sp(const struct arch *arch, const struct operation *op)
{
	return op->target == arch->sp && op->kind != OPERATION_STORE &&
	       (op->kind == OPERATION_ADD ? op->source == arch->sp && op->value < 0
					  : op->kind != OPERATION_LOAD);
}

/* No function starts by giving up a frame, or by using a register that its caller counts on. */
static void follow_operation(struct sweep *sweep, const struct instruction *in,
			     const struct operation *op)
{
	const struct arch *arch = sweep->code->arch;
	struct code_block *block = vector_last(&sweep->blocks->all);
	struct block_state *state = &sweep->state;
	uint64_t target = bit_of(op->target);
	bool needs_frame;

	if (op->kind == OPERATION_STORE)
		state->saved |= target;
	needs_frame =
		(target | bit_of(op->source)) & arch->code.preserved_registers & ~state->saved;
	if (op->kind != OPERATION_STORE && op->target == arch->sp && !in->predicate)
		state->has_frame = lowers_sp(arch, op);
	/* Where calls push their return address, every return pops it. */
	if (op->kind != OPERATION_STORE && op->target == arch->sp && !lowers_sp(arch, op))
		needs_frame |= in->flow != FLOW_RETURN || arch->link != REGISTER_NONE;
	block->needs_frame |= needs_frame && !block->makes_frame;
	block->makes_frame |= lowers_sp(arch, op) && !block->needs_frame;

	if ((op->kind == OPERATION_SUM && op->value != REGISTER_ZERO) ||
	    (op->kind == OPERATION_ADD && (state->summed & bit_of(op->source))))
		state->summed |= target;
	else if (op->kind != OPERATION_STORE)
		state->summed &= ~target;
}

static void split_off_sequel(struct sweep *sweep)
{
	struct sequel sequel = sweep->sequel;

	vector_last(&sweep->blocks->all)->end = sequel.call_end;
	start_block(sweep, sequel.start);
	vector_last(&sweep->blocks->all)->makes_frame = sequel.has_lowered_sp;
	sweep->state.has_frame = sequel.has_lowered_sp;
}

static void follow_sequel(struct sweep *sweep, const struct instruction *in)
{
	const struct arch *arch = sweep->code->arch;
	struct sequel *sequel = &sweep->sequel;
	bool saves_link = false;

	sequel->start = sequel->start ?: in->address;
	for (const struct operation *op = in->operations; op < in->operations + in->operation_count;
	     op++) {
		if (op->kind == OPERATION_STORE)
			saves_link |= op->target == arch->link;
		else if (lowers_sp(arch, op))
			sequel->has_lowered_sp = true;
		else if (op->target == arch->link || op->target == arch->sp)
			sequel->call_end = 0;
	}
	if (sequel->call_end && (saves_link ? sequel->has_lowered_sp : in->flow == FLOW_RETURN))
		split_off_sequel(sweep);
}

/*
 * The same where calls push their return address, and arguments go in registers. Another function
 * shows by starting with a push of a preserved register, or by returning while the frame is there.
 */
static void follow_pushing_sequel(struct sweep *sweep, const struct instruction *in)
{
	const struct arch *arch = sweep->code->arch;
	struct sequel *sequel = &sweep->sequel;
	bool saves = false, moves_sp = false;

	sequel->start = sequel->start ?: in->address;
	for (const struct operation *op = in->operations; op < in->operations + in->operation_count;
	     op++) {
		if (op->kind == OPERATION_STORE)
			saves |= (bit_of(op->target) & arch->code.preserved_registers) != 0;
		else
			moves_sp |= op->target == arch->sp;
	}
	if (in->flow == FLOW_RETURN ? vector_last(&sweep->blocks->all)->makes_frame
				    : saves && moves_sp && sequel->start == in->address)
		split_off_sequel(sweep);
	else if (moves_sp)
		sequel->call_end = 0;
}

static void add_call(struct sweep *sweep, const struct instruction *in)
{
	struct code_call call = { .to = code_call_destination(sweep->code, in) };
	struct instruction first;

	code_decode(sweep->code, call.to, (struct decoder_mode){ .is_thumb = in->mode.is_thumb },
		    &first);
	for (size_t i = 0; i < first.operation_count; i++)
		call.meets_prologue |= lowers_sp(sweep->code->arch, &first.operations[i]);
	vector_push(&sweep->blocks->calls, call);
}

static void follow_call(struct sweep *sweep, const struct instruction *in)
{
	struct code_block *block = vector_last(&sweep->blocks->all);
	uint64_t end = in->address + in->size;

	if (sweep->code->arch->link == REGISTER_NONE)
		block->calls_without_frame |= !block->makes_frame;
	else
		block->needs_frame |= !block->makes_frame;
	sweep->state.has_frame = true;
	sweep->sequel = (struct sequel){ .call_end = in->predicate ? 0 : end };
	if (in->flow == FLOW_CALL && in->destination != end)
		add_call(sweep, in);
}

static void add_jump(struct sweep *sweep, uint64_t from, uint64_t to, bool may_be_tail_call)
{
	/* Without a link register, pushing a call's arguments looks like a prologue. */
	bool is_in_frame =
		sweep->code->arch->link != REGISTER_NONE &&
		(sweep->state.has_frame || vector_last(&sweep->blocks->all)->needs_frame);

	vector_push(&sweep->blocks->jumps,
		    (struct code_jump){ from, to, is_in_frame, may_be_tail_call });
	if (!may_be_tail_call && to < sweep->end)
		sweep->furthest_branch = MAX(sweep->furthest_branch, to);
}

static void mark_data(struct sweep *sweep, struct inline_data data)
{
	if (data.start >= sweep->start && data.start < sweep->end)
		memset(sweep->is_data + (data.start - sweep->start), true,
		       MIN(data.end, sweep->end) - data.start);
}

static void follow_jump(struct sweep *sweep, const struct instruction *in)
{
	bool is_conditional = in->may_fall_through || in->predicate;

	if (sweep->is_data)
		mark_data(sweep, inline_jump_table(sweep->code, in,
						   (struct inline_data){ sweep->start, sweep->end },
						   &sweep->cases));
	vector_for_each(target, &sweep->cases.all)
		add_jump(sweep, in->address, *target, false);
	if (in->flow == FLOW_JUMP)
		add_jump(sweep, in->address, in->destination,
			 !is_conditional && !sweep->state.has_frame);
	/* A switch adds up where to go, and a tail call loads that. */
	if (!sweep->cases.all.count &&
	    (in->flow == FLOW_SWITCH ||
	     (in->flow == FLOW_INDIRECT_JUMP && (sweep->state.summed & bit_of(in->via)))))
		vector_last(&sweep->blocks->all)->ends_in_switch = true;
	sweep->is_in_block = is_conditional;
}

static void follow_instruction(struct sweep *sweep, struct instruction *in)
{
	if (sweep->sequel.call_end && sweep->code->arch->link != REGISTER_NONE)
		follow_sequel(sweep, in);
	else if (sweep->sequel.call_end && sweep->code->arch->is_64)
		follow_pushing_sequel(sweep, in);
	else
		sweep->sequel.call_end = 0;
	if (!sweep->code->arch->is_64)
		code_inline_pc_thunk(sweep->code, in);
	for (size_t i = 0; i < in->operation_count; i++)
		follow_operation(sweep, in, &in->operations[i]);
	vector_last(&sweep->blocks->all)->end = in->address + in->size;
	if (sweep->is_data)
		mark_data(sweep, inline_literal(sweep->code, in));
	if (in->flow == FLOW_CALL || in->flow == FLOW_INDIRECT_CALL)
		follow_call(sweep, in);
	else if (in->flow >= FLOW_JUMP)
		follow_jump(sweep, in);
}

static void choose_instruction_set(struct sweep *sweep, uint64_t address)
{
	if (sweep->code->arch->code.has_thumb && address > sweep->furthest_branch)
		sweep->mode = (struct decoder_mode){ .is_thumb = code_looks_like_thumb(sweep->code,
										       address) };
}

/* Gives the size of what it has read. */
static unsigned read_next(struct sweep *sweep, uint64_t address)
{
	const struct arch *arch = sweep->code->arch;
	struct instruction in;
	bool is_thumb;

	if (sweep->is_data && sweep->is_data[address - sweep->start]) {
		sweep->is_in_block = false;
		return arch->code.alignment;
	}
	if (!sweep->is_in_block)
		choose_instruction_set(sweep, address);
	is_thumb = sweep->mode.is_thumb;
	code_decode(sweep->code, address, sweep->mode, &in);
	sweep->mode.if_then = in.mode.if_then;
	in.mode.is_thumb = is_thumb;
	if (!sweep->is_in_block) {
		if (in.flow == FLOW_STOP || is_padding(sweep->code, &in))
			return MAX(in.size, arch->code.alignment);
		start_block(sweep, address);
	}
	if (!sweep->sequel.call_end || sweep->sequel.start || !is_padding(sweep->code, &in))
		follow_instruction(sweep, &in);
	else if (arch->link == REGISTER_NONE) /* Padding is then the only sign of a last call. */
		sweep->is_in_block = false;
	return MAX(in.size, arch->code.alignment);
}

void code_blocks_add(struct code_blocks *blocks, const struct code *code, uint64_t start,
		     uint64_t end)
{
	struct sweep sweep = { blocks, code, start, end,
			       .is_data = code->arch->code.has_thumb ? must_zalloc(end - start, 1)
								     : NULL };

	for (uint64_t address = start; address < end;)
		address += read_next(&sweep, address);
	if (sweep.has_block)
		vector_last(&blocks->all)->end = MIN(vector_last(&blocks->all)->end, end);
	free(sweep.is_data);
	vector_free(&sweep.cases.all);
}

void code_blocks_free(struct code_blocks *blocks)
{
	vector_free(&blocks->all);
	vector_free(&blocks->jumps);
	vector_free(&blocks->calls);
}
