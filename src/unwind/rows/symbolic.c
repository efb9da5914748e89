#include "unwind/rows/symbolic.h"

static const struct value unknown = { SYMBOL_UNKNOWN, 0 };

static bool value_equal(struct value a, struct value b)
{
	return a.symbol == b.symbol && a.offset == b.offset;
}

static bool value_is_known(struct value value)
{
	return value.symbol != SYMBOL_UNKNOWN && value.symbol != SYMBOL_COMPUTED;
}

static bool value_is_register(struct value value, unsigned number)
{
	return value.symbol == number && !value.offset;
}

static struct value value_plus(struct value value, int64_t offset)
{
	return (struct value){ value.symbol, (int32_t)(value.offset + offset) };
}

static struct value new_load(struct symbolic_run *run, struct value address)
{
	vector_push(&run->loads, address);
	return (struct value){ SYMBOL_FIRST_LOAD + (uint32_t)run->loads.count - 1, 0 };
}

/* The address that a value's symbol was loaded from. */
static struct value origin(const struct symbolic_run *run, struct value value)
{
	return value.symbol < SYMBOL_FIRST_LOAD
		       ? unknown
		       : run->loads.items[value.symbol - SYMBOL_FIRST_LOAD];
}

static bool is_preserved(const struct arch *arch, unsigned number)
{
	return number < REGISTER_COUNT && (arch->code.preserved_registers >> number & 1);
}

void symbolic_start(struct symbolic_state *state)
{
	for (uint32_t i = 0; i < OPERAND_COUNT; i++)
		state->registers[i] = i < REGISTER_COUNT ? (struct value){ i, 0 } : unknown;
	state->slot_count = 0;
	state->has_unwound = false;
}

void symbolic_call(const struct arch *arch, struct symbolic_state *state)
{
	for (unsigned i = 0; i < REGISTER_COUNT; i++) {
		if (i != arch->sp && !is_preserved(arch, i))
			state->registers[i] = unknown;
	}
}

static struct stack_slot *find_slot(struct symbolic_state *state, struct value address)
{
	for (unsigned i = 0; i < state->slot_count; i++) {
		if (value_equal(state->slots[i].address, address))
			return &state->slots[i];
	}
	return NULL;
}

/* Only what an unwinder could want back takes a slot. */
static void store(const struct arch *arch, struct symbolic_state *state, struct value address,
		  struct value content)
{
	struct stack_slot *slot = find_slot(state, address);
	bool is_wanted = content.symbol == arch->sp ||
			 (!content.offset &&
			  (is_preserved(arch, content.symbol) || content.symbol == arch->link));

	/* After a tail call, the next function saves again what this one has restored. */
	is_wanted |= state->has_unwound && content.symbol >= SYMBOL_FIRST_LOAD && !content.offset;

	if (!slot && is_wanted && value_is_known(address) && state->slot_count < MAX_STACK_SLOTS)
		slot = &state->slots[state->slot_count++];
	if (slot)
		*slot = (struct stack_slot){ address, content, false };
}

static struct value load(struct symbolic_run *run, struct symbolic_state *state,
			 struct value address, unsigned target)
{
	struct stack_slot *slot = find_slot(state, address);

	if (!slot)
		return value_is_known(address) ? new_load(run, address) : unknown;
	slot->is_restored |= value_is_register(slot->content, target);
	return slot->content;
}

static struct value combine(struct value a, struct value b, bool subtracts)
{
	if (b.symbol == SYMBOL_ZERO)
		return value_plus(a, subtracts ? -(int64_t)b.offset : b.offset);
	if (a.symbol == SYMBOL_ZERO && !subtracts)
		return value_plus(b, a.offset);
	return (struct value){ SYMBOL_COMPUTED, 0 };
}

static struct value evaluate(struct symbolic_run *run, struct symbolic_state *state,
			     const struct operation *op)
{
	struct value source = state->registers[op->source];
	uint32_t constant = (uint32_t)source.offset, operand = (uint32_t)op->value;

	switch (op->kind) {
	case OPERATION_ADD:
		return value_plus(source, op->value);
	case OPERATION_SUM:
	case OPERATION_SUBTRACT:
		return combine(source, state->registers[operand], op->kind == OPERATION_SUBTRACT);
	case OPERATION_OR:
		return source.symbol == SYMBOL_ZERO
			       ? (struct value){ SYMBOL_ZERO, (int32_t)(constant | operand) }
			       : unknown;
	case OPERATION_SHIFT:
		return source.symbol == SYMBOL_ZERO && operand < 32
			       ? (struct value){ SYMBOL_ZERO, (int32_t)(constant << operand) }
			       : unknown;
	case OPERATION_LOAD:
		return load(run, state, value_plus(source, op->value), op->target);
	default:
		return unknown;
	}
}

void symbolic_execute(struct symbolic_run *run, struct symbolic_state *state,
		      const struct instruction *in)
{
	const struct arch *arch = run->code->arch;
	struct value *registers = state->registers;

	registers[REGISTER_HERE] =
		(struct value){ SYMBOL_CODE, (int32_t)(in->address - run->code->address) };
	registers[REGISTER_ZERO] = (struct value){ SYMBOL_ZERO, 0 };
	for (const struct operation *op = in->operations; op < in->operations + in->operation_count;
	     op++) {
		if (op->kind == OPERATION_STORE)
			store(arch, state, value_plus(registers[op->source], op->value),
			      registers[op->target]);
		else if (op->target != REGISTER_ZERO)
			registers[op->target] = evaluate(run, state, op);
	}
	state->has_unwound |=
		registers[arch->sp].symbol != arch->sp || registers[arch->sp].offset > 0;
	/* A symbol of its own lets pushes and pops pair up after an alignment or an alloca. */
	if (!value_is_known(registers[arch->sp]))
		registers[arch->sp] = new_load(run, unknown);
}

static bool is_frame_base(const struct arch *arch, uint32_t symbol)
{
	return symbol == arch->sp || is_preserved(arch, symbol);
}

static struct place place_of(const struct symbolic_run *run, struct value value, struct value cfa)
{
	struct value address = origin(run, value);

	if (value.offset)
		return (struct place){ .kind = PLACE_UNDEFINED };
	if (value.symbol < REGISTER_COUNT)
		return (struct place){ .kind = PLACE_IN_REGISTER, .source = (uint8_t)value.symbol };
	if (address.symbol == cfa.symbol)
		return (struct place){ .kind = PLACE_AT_CFA,
				       .offset = (int64_t)address.offset - cfa.offset };
	if (is_frame_base(run->code->arch, address.symbol))
		return (struct place){ .kind = PLACE_AT_REGISTER,
				       .source = (uint8_t)address.symbol,
				       .offset = address.offset };
	return (struct place){ .kind = PLACE_UNDEFINED };
}

static void set_place(struct unwind_row *row, unsigned number, struct place place)
{
	if (place.kind != PLACE_IN_REGISTER || place.source != number)
		row->registers[number] = place;
}

/* The return address is in the frame, or in the slot that the ABI keeps in the caller's. */
static bool has_sane_return_place(const struct arch *arch, const struct unwind_row *row)
{
	const struct place *place = &row->registers[row->return_register];

	if (place->kind == PLACE_AT_CFA)
		return place->offset < 0 || (arch->frame_record.is_back_chain &&
					     place->offset == arch->frame_record.return_offset);
	return place->kind != PLACE_UNDEFINED;
}

static void start_row(const struct arch *arch, struct unwind_row *row)
{
	*row = (struct unwind_row){ .return_register = arch_return_register(arch),
				    .is_guess = true };
}

/*
 * A prologue may set up the frame pointer and then save registers through sp, for the epilogue to
 * load through the frame pointer. In between, the two addresses cannot be seen to be the same.
 */
static bool is_saved_under_alias(const struct symbolic_run *run, const struct symbolic_state *state,
				 unsigned number, struct value loaded)
{
	const struct arch *arch = run->code->arch;
	uint32_t base = origin(run, loaded).symbol;

	for (unsigned i = 0; i < state->slot_count && is_preserved(arch, base); i++) {
		if (value_is_register(state->slots[i].content, number) &&
		    state->slots[i].address.symbol == arch->sp)
			return true;
	}
	return false;
}

bool symbolic_row_at_start(const struct symbolic_run *run, const struct symbolic_state *state,
			   struct value return_address, struct unwind_row *row)
{
	const struct arch *arch = run->code->arch;
	struct value cfa = value_plus(state->registers[arch->sp], arch->cfa_bias),
		     saved = origin(run, cfa);

	start_row(arch, row);
	if (cfa.symbol < REGISTER_COUNT)
		row->cfa = (struct cfa_rule){ .base = (uint8_t)cfa.symbol, .offset = cfa.offset };
	else if (is_frame_base(arch, saved.symbol))
		row->cfa = (struct cfa_rule){ .kind = CFA_LOADED,
					      .base = (uint8_t)saved.symbol,
					      .offset = saved.offset,
					      .addend = cfa.offset };
	else
		return false;
	if (cfa.symbol == arch->sp && cfa.offset < arch->cfa_bias)
		return false;
	for (unsigned i = 0; i < REGISTER_COUNT; i++) {
		if (is_preserved(arch, i))
			set_place(row, i, place_of(run, state->registers[i], cfa));
	}
	if (!is_saved_under_alias(run, state, arch->link, return_address))
		set_place(row, row->return_register, place_of(run, return_address, cfa));
	return has_sane_return_place(arch, row);
}

/* Where the value that a register had at the function's start is now. */
static struct place find_saved(const struct arch *arch, const struct symbolic_state *state,
			       unsigned number, int32_t cfa_offset)
{
	bool seems_intact = value_is_register(state->registers[number], number);

	/* Decoders miss some writes to registers, so a slot is the better witness. */
	for (const struct stack_slot *slot = state->slots; slot < state->slots + state->slot_count;
	     slot++) {
		if (value_is_register(slot->content, number) && slot->address.symbol == arch->sp &&
		    !(slot->is_restored && seems_intact &&
		      slot->address.offset < state->registers[arch->sp].offset))
			return (struct place){ .kind = PLACE_AT_CFA,
					       .offset =
						       (int64_t)slot->address.offset - cfa_offset };
	}
	if (seems_intact)
		return (struct place){ .kind = PLACE_SAME };
	for (unsigned i = 0; i < REGISTER_COUNT; i++) {
		if (value_is_register(state->registers[i], number))
			return (struct place){ .kind = PLACE_IN_REGISTER, .source = (uint8_t)i };
	}
	return (struct place){ .kind = PLACE_UNDEFINED };
}

/* Another path to here may have moved sp by alloca, so a sure frame pointer goes first. */
static uint8_t choose_base(const struct arch *arch, const struct symbolic_state *state)
{
	uint8_t base = state->registers[arch->sp].symbol == arch->sp ? arch->sp : REGISTER_NONE;

	for (size_t i = 0; i < ARRAY_SIZE(arch->frame_pointers); i++) {
		uint8_t number = arch->frame_pointers[i];
		struct place saved;

		if (number == REGISTER_NONE || state->registers[number].symbol != arch->sp)
			continue;
		saved = find_saved(arch, state, number, state->registers[number].offset);
		if (base == REGISTER_NONE || !state->registers[number].offset ||
		    (saved.kind == PLACE_AT_CFA && !saved.offset))
			return number;
	}
	return base;
}

bool symbolic_row_at_end(const struct symbolic_run *run, const struct symbolic_state *state,
			 struct unwind_row *row)
{
	const struct arch *arch = run->code->arch;
	int32_t cfa_offset = arch->cfa_bias + arch_call_push_size(arch);
	uint8_t base = choose_base(arch, state);

	start_row(arch, row);
	if (base == REGISTER_NONE || state->registers[base].offset > 0)
		return false;
	row->cfa =
		(struct cfa_rule){ .base = base,
				   .offset = (int64_t)cfa_offset - state->registers[base].offset };
	for (unsigned i = 0; i < REGISTER_COUNT; i++) {
		if (is_preserved(arch, i) || i == arch->link)
			row->registers[i] = find_saved(arch, state, i, cfa_offset);
	}
	if (arch->link == REGISTER_NONE)
		row->registers[arch->pc] =
			(struct place){ .kind = PLACE_AT_CFA, .offset = -cfa_offset };
	return has_sane_return_place(arch, row);
}
