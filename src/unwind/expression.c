#include "unwind/expression.h"

#include "base/alloc.h"

#define MAX_DEPTH 64
#define MAX_STEPS 1000

enum dwarf_operation {
	OP_ADDR = 0x03,
	OP_DEREF = 0x06,
	OP_CONST1U = 0x08,
	OP_CONST1S,
	OP_CONST2U,
	OP_CONST2S,
	OP_CONST4U,
	OP_CONST4S,
	OP_CONST8U,
	OP_CONST8S,
	OP_CONSTU,
	OP_CONSTS,
	OP_DUP,
	OP_DROP,
	OP_OVER,
	OP_PICK,
	OP_SWAP,
	OP_ROT,
	OP_ABS = 0x19,
	OP_AND,
	OP_DIV,
	OP_MINUS,
	OP_MOD,
	OP_MUL,
	OP_NEG,
	OP_NOT,
	OP_OR,
	OP_PLUS,
	OP_PLUS_UCONST,
	OP_SHL,
	OP_SHR,
	OP_SHRA,
	OP_XOR,
	OP_BRA,
	OP_EQ,
	OP_GE,
	OP_GT,
	OP_LE,
	OP_LT,
	OP_NE,
	OP_SKIP,
	OP_LIT0,
	OP_LIT31 = 0x4f,
	OP_BREG0 = 0x70,
	OP_BREG31 = 0x8f,
	OP_BREGX = 0x92,
	OP_DEREF_SIZE = 0x94,
	OP_NOP = 0x96,
};

struct evaluator {
	const struct frame_state *state;
	struct bytes code;
	struct cursor c;
	uint64_t values[MAX_DEPTH];
	size_t depth;
	enum evaluation result;
};

enum evaluation frame_state_load(const struct frame_state *state, uint64_t address, uint64_t *value)
{
	if (stack_read(state->stack, address, value))
		return EVALUATED;
	*state->missed = address;
	return EVALUATION_OUTSIDE_COPY;
}

static uint64_t fail(struct evaluator *e)
{
	if (e->result == EVALUATED)
		e->result = EVALUATION_FAILED;
	return 0;
}

static void push(struct evaluator *e, uint64_t value)
{
	if (e->depth == MAX_DEPTH)
		fail(e);
	else
		e->values[e->depth++] = e->state->arch->is_64 ? value : (uint32_t)value;
}

static uint64_t pop(struct evaluator *e)
{
	return e->depth ? e->values[--e->depth] : fail(e);
}

static uint64_t peek(struct evaluator *e, size_t index)
{
	return index < e->depth ? e->values[e->depth - 1 - index] : fail(e);
}

static int64_t as_signed(const struct evaluator *e, uint64_t value)
{
	return e->state->arch->is_64 ? (int64_t)value : (int32_t)value;
}

static void push_register(struct evaluator *e, uint64_t dwarf_number)
{
	const struct registers *registers = e->state->registers;
	uint8_t number = register_from_dwarf(e->state->arch, dwarf_number);
	uint64_t offset = (uint64_t)cursor_sleb(&e->c);

	push(e,
	     register_is_known(registers, number) ? registers->values[number] + offset : fail(e));
}

static void push_loaded(struct evaluator *e, unsigned size)
{
	const struct stack_copy *stack = e->state->stack;
	unsigned word_size = stack->is_64 ? 8 : 4, unused_bits = (word_size - size) * 8;
	uint64_t address = pop(e), value = 0;

	if (!size || size > word_size)
		fail(e);
	if (e->result != EVALUATED)
		return;
	e->result = frame_state_load(e->state, address, &value);
	push(e, stack->swap == needs_swap(true) ? value >> unused_bits
						: value & (UINT64_MAX >> (64 - size * 8)));
}

static void jump(struct evaluator *e, bool taken)
{
	int16_t distance = (int16_t)cursor_u16(&e->c);

	if (taken && !e->c.overrun)
		e->c = cursor_at(e->code, e->code.size - cursor_left(&e->c) + (uint64_t)distance,
				 e->c.swap);
}

/* Moves the top value down, below the next count values. */
static void bury(struct evaluator *e, size_t count)
{
	uint64_t top = peek(e, 0);

	if (count >= e->depth) {
		fail(e);
		return;
	}
	memmove(&e->values[e->depth - count], &e->values[e->depth - count - 1],
		count * sizeof(top));
	e->values[e->depth - count - 1] = top;
}

static uint64_t combine(struct evaluator *e, uint8_t operation)
{
	uint64_t b = pop(e), a = pop(e);
	int64_t signed_a = as_signed(e, a), signed_b = as_signed(e, b);

	switch (operation) {
	case OP_AND:
		return a & b;
	case OP_OR:
		return a | b;
	case OP_XOR:
		return a ^ b;
	case OP_PLUS:
		return a + b;
	case OP_MINUS:
		return a - b;
	case OP_MUL:
		return a * b;
	case OP_DIV:
		return !b ? fail(e) : signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
	case OP_MOD:
		return b ? a % b : fail(e);
	case OP_SHL:
		return b < 64 ? a << b : 0;
	case OP_SHR:
		return b < 64 ? a >> b : 0;
	case OP_SHRA:
		return (uint64_t)(signed_a >> MIN(b, 63));
	case OP_EQ:
		return a == b;
	case OP_NE:
		return a != b;
	case OP_GE:
		return signed_a >= signed_b;
	case OP_GT:
		return signed_a > signed_b;
	case OP_LE:
		return signed_a <= signed_b;
	case OP_LT:
		return signed_a < signed_b;
	default:
		return fail(e);
	}
}

/* For the operations that end by pushing one value. */
static uint64_t produce(struct evaluator *e, uint8_t operation)
{
	uint64_t value;

	switch (operation) {
	case OP_LIT0 ... OP_LIT31:
		return operation - OP_LIT0;
	case OP_ADDR:
		return cursor_word(&e->c, e->state->arch->is_64);
	case OP_CONST1U:
		return cursor_u8(&e->c);
	case OP_CONST1S:
		return (uint64_t)(int8_t)cursor_u8(&e->c);
	case OP_CONST2U:
		return cursor_u16(&e->c);
	case OP_CONST2S:
		return (uint64_t)(int16_t)cursor_u16(&e->c);
	case OP_CONST4U:
		return cursor_u32(&e->c);
	case OP_CONST4S:
		return (uint64_t)(int32_t)cursor_u32(&e->c);
	case OP_CONST8U:
	case OP_CONST8S:
		return cursor_u64(&e->c);
	case OP_CONSTU:
		return cursor_uleb(&e->c);
	case OP_CONSTS:
		return (uint64_t)cursor_sleb(&e->c);
	case OP_DUP:
		return peek(e, 0);
	case OP_OVER:
		return peek(e, 1);
	case OP_PICK:
		return peek(e, cursor_u8(&e->c));
	case OP_NEG:
		return -pop(e);
	case OP_NOT:
		return ~pop(e);
	case OP_PLUS_UCONST:
		return pop(e) + cursor_uleb(&e->c);
	case OP_ABS:
		value = pop(e);
		return as_signed(e, value) < 0 ? -value : value;
	default:
		return combine(e, operation);
	}
}

static void step(struct evaluator *e)
{
	uint8_t operation = cursor_u8(&e->c);

	switch (operation) {
	case OP_BREG0 ... OP_BREG31:
		push_register(e, operation - OP_BREG0);
		break;
	case OP_BREGX:
		push_register(e, cursor_uleb(&e->c));
		break;
	case OP_DEREF:
		push_loaded(e, e->state->stack->is_64 ? 8 : 4);
		break;
	case OP_DEREF_SIZE:
		push_loaded(e, cursor_u8(&e->c));
		break;
	case OP_DROP:
		pop(e);
		break;
	case OP_SWAP:
		bury(e, 1);
		break;
	case OP_ROT:
		bury(e, 2);
		break;
	case OP_SKIP:
		jump(e, true);
		break;
	case OP_BRA:
		jump(e, pop(e) != 0);
		break;
	case OP_NOP:
		break;
	default:
		push(e, produce(e, operation));
	}
}

enum evaluation expression_evaluate(struct bytes code, const struct frame_state *state,
				    const uint64_t *cfa, uint64_t *value)
{
	struct evaluator e = { state, code, .c = cursor_over(code, state->stack->swap) };

	if (cfa)
		push(&e, *cfa);
	for (int steps = 0; cursor_left(&e.c) && e.result == EVALUATED; steps++) {
		if (steps == MAX_STEPS)
			return EVALUATION_FAILED;
		step(&e);
	}
	*value = e.c.overrun ? fail(&e) : pop(&e);
	return e.result;
}
