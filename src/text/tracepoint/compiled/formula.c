#include "text/tracepoint/compiled/formula.h"

#include "base/strings.h"

enum formula_kind {
	FORMULA_CONSTANT,
	FORMULA_FIELD,
	FORMULA_LENGTH,	 /* Of the field's value. */
	FORMULA_ELEMENT, /* field[right] */
	FORMULA_CHOICE,	 /* condition ? left : right */
	FORMULA_NOT,
	FORMULA_COMPLEMENT,
	FORMULA_EITHER,
	FORMULA_BOTH,
	FORMULA_OR,
	FORMULA_AND,
	FORMULA_EQUAL,
	FORMULA_UNEQUAL,
	FORMULA_BELOW,
	FORMULA_AT_MOST,
	FORMULA_ABOVE,
	FORMULA_AT_LEAST,
	FORMULA_SHIFT_LEFT,
	FORMULA_SHIFT_RIGHT,
	FORMULA_SUM,
	FORMULA_DIFFERENCE,
	FORMULA_PRODUCT,
	FORMULA_QUOTIENT,
	FORMULA_REMAINDER,
	FORMULA_KIND_COUNT,
};

static const char *const operators[FORMULA_KIND_COUNT] = {
	[FORMULA_NOT] = "!",	     [FORMULA_COMPLEMENT] = "~",   [FORMULA_EITHER] = "||",
	[FORMULA_BOTH] = "&&",	     [FORMULA_OR] = "|",	   [FORMULA_AND] = "&",
	[FORMULA_EQUAL] = "==",	     [FORMULA_UNEQUAL] = "!=",	   [FORMULA_BELOW] = "<",
	[FORMULA_AT_MOST] = "<=",    [FORMULA_ABOVE] = ">",	   [FORMULA_AT_LEAST] = ">=",
	[FORMULA_SHIFT_LEFT] = "<<", [FORMULA_SHIFT_RIGHT] = ">>", [FORMULA_SUM] = "+",
	[FORMULA_DIFFERENCE] = "-",  [FORMULA_PRODUCT] = "*",	   [FORMULA_QUOTIENT] = "/",
	[FORMULA_REMAINDER] = "%",
};

struct formula {
	enum formula_kind kind;
	uint64_t constant;
	struct payload_field field; /* A copy that has no sign. */
	/* An operator of one operand has a constant on its left. */
	const struct formula *condition, *left, *right;
};

static uint64_t give_up(struct cursor *payload)
{
	payload->overrun = true;
	return 0;
}

static uint64_t operate(enum formula_kind kind, uint64_t a, uint64_t b, struct cursor *payload)
{
	switch (kind) {
	case FORMULA_NOT:
		return !b;
	case FORMULA_COMPLEMENT:
		return ~b;
	case FORMULA_EITHER:
		return a || b;
	case FORMULA_BOTH:
		return a && b;
	case FORMULA_OR:
		return a | b;
	case FORMULA_AND:
		return a & b;
	case FORMULA_EQUAL:
		return a == b;
	case FORMULA_UNEQUAL:
		return a != b;
	case FORMULA_BELOW:
		return a < b;
	case FORMULA_AT_MOST:
		return a <= b;
	case FORMULA_ABOVE:
		return a > b;
	case FORMULA_AT_LEAST:
		return a >= b;
	case FORMULA_SHIFT_LEFT:
		return b < 64 ? a << b : give_up(payload);
	case FORMULA_SHIFT_RIGHT:
		return b < 64 ? a >> b : give_up(payload);
	case FORMULA_SUM:
		return a + b;
	case FORMULA_DIFFERENCE:
		return a - b;
	case FORMULA_PRODUCT:
		return a * b;
	case FORMULA_QUOTIENT:
		return b ? a / b : give_up(payload);
	default:
		return b ? a % b : give_up(payload);
	}
}

static uint64_t read_element(const struct payload_field *field, uint64_t index,
			     struct cursor *payload)
{
	struct cursor elements = payload_elements(payload, field);

	if (index >= cursor_left(&elements) / field->element_size)
		return give_up(payload);
	cursor_skip(&elements, index * field->element_size);
	return payload_next_element(&elements, field);
}

uint64_t formula_value(const struct formula *formula, struct cursor *payload)
{
	uint64_t left;

	switch (formula->kind) {
	case FORMULA_CONSTANT:
		return formula->constant;
	case FORMULA_FIELD:
		return payload_number(payload, &formula->field);
	case FORMULA_LENGTH:
		return payload_bytes(payload, &formula->field).size;
	case FORMULA_ELEMENT:
		return read_element(&formula->field, formula_value(formula->right, payload),
				    payload);
	case FORMULA_CHOICE:
		return formula_value(formula_value(formula->condition, payload) ? formula->left
										: formula->right,
				     payload);
	default:
		left = formula_value(formula->left, payload);
		return operate(formula->kind, left, formula_value(formula->right, payload),
			       payload);
	}
}

static const struct formula *keep(struct format_compiler *compiler, struct formula formula)
{
	return compiler->has_failed ? NULL : arena_copy(compiler->arena, &formula, sizeof(formula));
}

static const struct formula *constant(struct format_compiler *compiler, uint64_t value)
{
	return keep(compiler, (struct formula){ FORMULA_CONSTANT, .constant = value });
}

static const struct formula *of_field(struct format_compiler *compiler, enum formula_kind kind,
				      const struct tep_print_arg *arg, const struct formula *index)
{
	const struct payload_field *field = compile_field(compiler, arg);
	struct formula formula = { kind, .right = index };

	if (!field || (kind == FORMULA_FIELD && field->type != PAYLOAD_NUMBER) ||
	    (kind == FORMULA_ELEMENT &&
	     (field->type == PAYLOAD_NUMBER || field->place != PAYLOAD_FIXED)))
		return compiler_fail(compiler);
	formula.field = *field;
	formula.field.is_signed = false;
	return keep(compiler, formula);
}

static const struct formula *join(struct format_compiler *compiler, enum formula_kind kind,
				  const struct formula *left, const struct formula *right)
{
	struct cursor nothing = { 0 };
	uint64_t value;

	if (!left || !right)
		return NULL;
	if (left->kind != FORMULA_CONSTANT || right->kind != FORMULA_CONSTANT)
		return keep(compiler, (struct formula){ kind, .left = left, .right = right });
	value = operate(kind, left->constant, right->constant, &nothing);
	return nothing.overrun ? compiler_fail(compiler) : constant(compiler, value);
}

/* A cast only cuts a number, and only if the type has one of these names. */
static uint64_t mask_of_type(const char *type)
{
	static const struct {
		const char *name;
		uint64_t mask;
	} types[] = { { "u8", UINT8_MAX },   { "s8", UINT8_MAX },   { "char", UINT8_MAX },
		      { "u16", UINT16_MAX }, { "s16", UINT16_MAX }, { "short", UINT16_MAX },
		      { "u32", UINT32_MAX }, { "s32", UINT32_MAX }, { "int", UINT32_MAX } };

	if (string_starts_with(type, "unsigned "))
		type += strlen("unsigned ");
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (string_equals(type, types[i].name))
			return types[i].mask;
	}
	return UINT64_MAX;
}

static const struct formula *compile_cast(struct format_compiler *compiler,
					  const struct tep_print_arg_typecast *cast)
{
	const struct formula *operand = formula_compile(compiler, cast->item);
	uint64_t mask = mask_of_type(cast->type);

	return mask == UINT64_MAX ? operand
				  : join(compiler, FORMULA_AND, operand, constant(compiler, mask));
}

static const struct formula *compile_operator(struct format_compiler *compiler,
					      const struct tep_print_arg_op *op)
{
	if (string_equals(op->op, "["))
		return of_field(compiler, FORMULA_ELEMENT, op->left,
				formula_compile(compiler, op->right));
	if (string_equals(op->op, "?") && op->right && op->right->type == TEP_PRINT_OP)
		return keep(compiler,
			    (struct formula){
				    FORMULA_CHOICE,
				    .condition = formula_compile(compiler, op->left),
				    .left = formula_compile(compiler, op->right->op.left),
				    .right = formula_compile(compiler, op->right->op.right) });
	for (enum formula_kind kind = FORMULA_NOT; kind < FORMULA_KIND_COUNT; kind++) {
		if (string_equals(op->op, operators[kind]))
			return join(compiler, kind, formula_compile(compiler, op->left),
				    formula_compile(compiler, op->right));
	}
	return compiler_fail(compiler);
}

static const struct formula *compile_argument(struct format_compiler *compiler,
					      const struct tep_print_arg *arg)
{
	switch (arg->type) {
	case TEP_PRINT_NULL:
		return constant(compiler, 0);
	case TEP_PRINT_ATOM: /* A name that only the kernel knew is 0. */
		return constant(compiler, strtoull(arg->atom.atom, NULL, 0));
	case TEP_PRINT_FIELD:
		return of_field(compiler, FORMULA_FIELD, arg, NULL);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return of_field(compiler, FORMULA_LENGTH, arg, NULL);
	case TEP_PRINT_TYPE:
		return compile_cast(compiler, &arg->typecast);
	case TEP_PRINT_OP:
		return compile_operator(compiler, &arg->op);
	default:
		return compiler_fail(compiler);
	}
}

const struct formula *formula_compile(struct format_compiler *compiler,
				      const struct tep_print_arg *arg)
{
	const struct formula *formula;

	if (!arg || compiler->depth == MAX_FORMAT_DEPTH)
		return compiler_fail(compiler);
	compiler->depth++;
	formula = compile_argument(compiler, arg);
	compiler->depth--;
	return formula;
}
