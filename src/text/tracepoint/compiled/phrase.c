#include "text/tracepoint/compiled/phrase.h"

#include "base/strings.h"
#include "text/tracepoint/compiled/formula.h"
#include "text/tracepoint/value_names.h"

enum phrase_kind {
	PHRASE_NOTHING,
	PHRASE_LITERAL,
	PHRASE_FIELD,
	PHRASE_KERNEL_STRING, /* The field is its address. */
	PHRASE_FLAGS,
	PHRASE_SYMBOL,
	PHRASE_HEX,
	PHRASE_ARRAY,
	PHRASE_CHOICE,
};

struct table_word {
	int64_t value;
	struct bytes text;
};

struct phrase {
	enum phrase_kind kind;
	struct bytes literal;	    /* Or what stands between flags or bytes. */
	struct payload_field field; /* For an array, with the elements that the format asks for. */
	const struct formula *number; /* To be named or tested, or a count. */
	const struct table_word *words;
	size_t word_count;
	const struct phrase *if_true, *if_false;
};

static void add_word(struct buffer *text, struct bytes word, const struct word_fit *fit)
{
	size_t size = MIN(word.size, fit->precision);

	if (size < fit->width && !fit->is_left_aligned)
		buffer_add_repeated(text, ' ', fit->width - size);
	buffer_add(text, word.data, size);
	if (size < fit->width && fit->is_left_aligned)
		buffer_add_repeated(text, ' ', fit->width - size);
}

static void add_unnamed(struct buffer *text, uint64_t value)
{
	buffer_add_text(text, "0x");
	buffer_add_hex(text, value, 0);
}

static void print_flags(const struct phrase *phrase, uint64_t left, const struct word_fit *fit,
			struct buffer *text)
{
	struct bytes between = { 0 };

	for (const struct table_word *word = phrase->words;
	     word < phrase->words + phrase->word_count; word++) {
		/* A flag whose value is unknown is named when no other bit is left. */
		if (word->value < 0 && !left) {
			add_word(text, word->text, fit);
			return;
		}
		if (word->value <= 0 || (uint64_t)word->value & ~left)
			continue;
		buffer_add(text, between.data, between.size);
		add_word(text, word->text, fit);
		between = phrase->literal;
		left ^= (uint64_t)word->value;
	}
	if (left) {
		buffer_add(text, between.data, between.size);
		add_unnamed(text, left);
	}
}

static void print_symbol(const struct phrase *phrase, uint64_t value, const struct word_fit *fit,
			 struct buffer *text)
{
	for (size_t i = 0; i < phrase->word_count; i++) {
		if ((uint64_t)phrase->words[i].value == value) {
			add_word(text, phrase->words[i].text, fit);
			return;
		}
	}
	add_unnamed(text, value);
}

static void print_field(const struct payload_field *field, const struct word_fit *fit,
			struct payload_printing *printing)
{
	struct bytes all = payload_bytes(&printing->payload, field);
	struct bytes word = payload_text(&printing->payload, field);
	bool is_indirect = field->place == PAYLOAD_DATA_LOC || field->place == PAYLOAD_REL_LOC;

	if (is_indirect && !all.size)
		return;
	/* Without its NUL, such a string runs on into whatever follows it. */
	printing->payload.overrun |=
		is_indirect && word.size == all.size && word.size < fit->precision;
	add_word(printing->text, word, fit);
}

static void print_kernel_string(uint64_t address, struct payload_printing *printing)
{
	const char *string = table_get(&printing->names->strings, address);

	if (string)
		buffer_add_text(printing->text, string);
	else
		buffer_add_hex(printing->text, address, 0);
}

void phrase_add_hex(struct buffer *text, struct bytes bytes, char separator)
{
	for (size_t i = 0; i < bytes.size; i++) {
		if (i && separator)
			buffer_add_char(text, separator);
		buffer_add_char(text, "0123456789abcdef"[bytes.data[i] >> 4]);
		buffer_add_char(text, "0123456789abcdef"[bytes.data[i] & 15]);
	}
}

static void print_elements(const struct phrase *phrase, uint64_t count,
			   struct payload_printing *printing)
{
	struct cursor elements = payload_elements(&printing->payload, &phrase->field);

	if (count > cursor_left(&elements) / phrase->field.element_size) {
		printing->payload.overrun = true;
	} else if (phrase->kind == PHRASE_HEX) {
		phrase_add_hex(printing->text, cursor_bytes(&elements, count),
			       phrase->literal.size ? ' ' : 0);
	} else {
		for (uint64_t i = 0; i < count; i++) {
			buffer_add(printing->text, " ", i != 0);
			buffer_add_unsigned(printing->text,
					    payload_next_element(&elements, &phrase->field), 0,
					    ' ');
		}
	}
}

void phrase_print(const struct phrase *phrase, const struct word_fit *fit,
		  struct payload_printing *printing)
{
	uint64_t number = phrase->number ? formula_value(phrase->number, &printing->payload) : 0;

	switch (phrase->kind) {
	case PHRASE_NOTHING:
		break;
	case PHRASE_LITERAL:
		add_word(printing->text, phrase->literal, fit);
		break;
	case PHRASE_FIELD:
		print_field(&phrase->field, fit, printing);
		break;
	case PHRASE_KERNEL_STRING:
		print_kernel_string(number, printing);
		break;
	case PHRASE_FLAGS:
		print_flags(phrase, number, fit, printing->text);
		break;
	case PHRASE_SYMBOL:
		print_symbol(phrase, number, fit, printing->text);
		break;
	case PHRASE_HEX:
	case PHRASE_ARRAY:
		print_elements(phrase, number, printing);
		break;
	case PHRASE_CHOICE:
		phrase_print(number ? phrase->if_true : phrase->if_false, fit, printing);
		break;
	}
}

static struct bytes keep_text(struct format_compiler *compiler, const char *text)
{
	return (struct bytes){ (const uint8_t *)arena_strdup(compiler->arena, text), strlen(text) };
}

static void compile_table(struct format_compiler *compiler, const struct tep_print_arg *number,
			  const struct tep_print_flag_sym *first, struct phrase *out)
{
	struct table_word *word;

	for (const struct tep_print_flag_sym *entry = first; entry; entry = entry->next)
		out->word_count++;
	word = arena_alloc(compiler->arena, (out->word_count + 1) * sizeof(*word));
	out->words = word;
	out->number = formula_compile(compiler, number);
	for (const struct tep_print_flag_sym *entry = first; entry; entry = entry->next)
		*word++ = (struct table_word){ value_names_number(entry->value),
					       keep_text(compiler, entry->str) };
}

static void compile_text_field(struct format_compiler *compiler, const struct tep_print_arg *arg,
			       struct phrase *out)
{
	const struct payload_field *field = compile_field(compiler, arg);

	if (!field)
		return;
	out->kind = PHRASE_FIELD;
	out->field = *field;
	if (field->type == PAYLOAD_NUMBER && field->size == compiler->layout->long_size) {
		out->kind = PHRASE_KERNEL_STRING;
		out->number = formula_compile(compiler, arg);
	}
}

static void compile_elements(struct format_compiler *compiler, const struct tep_print_arg *array,
			     const struct tep_print_arg *count, uint64_t size, struct phrase *out)
{
	const struct payload_field *field = compile_field(compiler, array);

	if (!field || array->type == TEP_PRINT_STRING || !size || size > sizeof(uint64_t) ||
	    (size & (size - 1))) {
		compiler_fail(compiler);
		return;
	}
	out->field = *field;
	out->field.element_size = (uint8_t)size;
	out->field.is_signed = false;
	out->number = formula_compile(compiler, count);
}

/* 0 unless the argument has the same value for every payload. */
static uint64_t constant_of(struct format_compiler *compiler, const struct tep_print_arg *arg)
{
	const struct formula *formula = formula_compile(compiler, arg);
	struct cursor nothing = { 0 };
	uint64_t value = formula ? formula_value(formula, &nothing) : 0;

	return nothing.overrun ? 0 : value;
}

static void compile_choice(struct format_compiler *compiler, const struct tep_print_arg_op *op,
			   struct phrase *out)
{
	if (!string_equals(op->op, "?") || !op->right || op->right->type != TEP_PRINT_OP) {
		compiler_fail(compiler);
		return;
	}
	out->number = formula_compile(compiler, op->left);
	out->if_true = phrase_compile(compiler, op->right->op.left);
	out->if_false = phrase_compile(compiler, op->right->op.right);
}

static void compile_argument(struct format_compiler *compiler, const struct tep_print_arg *arg,
			     struct phrase *out)
{
	switch (arg->type) {
	case TEP_PRINT_NULL:
		break;
	case TEP_PRINT_TYPE: /* NULL is a cast of 0, and prints nothing. */
		compiler->has_failed |=
			!arg->typecast.item || arg->typecast.item->type != TEP_PRINT_ATOM;
		break;
	case TEP_PRINT_ATOM:
		*out = (struct phrase){ PHRASE_LITERAL,
					.literal = keep_text(compiler, arg->atom.atom) };
		break;
	case TEP_PRINT_FIELD:
	case TEP_PRINT_STRING:
		compile_text_field(compiler, arg, out);
		break;
	case TEP_PRINT_FLAGS:
		*out = (struct phrase){ PHRASE_FLAGS,
					.literal = keep_text(compiler, arg->flags.delim ?: "") };
		compile_table(compiler, arg->flags.field, arg->flags.flags, out);
		break;
	case TEP_PRINT_SYMBOL:
		out->kind = PHRASE_SYMBOL;
		compile_table(compiler, arg->symbol.field, arg->symbol.symbols, out);
		break;
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		*out = (struct phrase){ PHRASE_HEX,
					.literal = keep_text(
						compiler, arg->type == TEP_PRINT_HEX ? " " : "") };
		compile_elements(compiler, arg->hex.field, arg->hex.size, 1, out);
		break;
	case TEP_PRINT_INT_ARRAY:
		out->kind = PHRASE_ARRAY;
		compile_elements(compiler, arg->int_array.field, arg->int_array.count,
				 constant_of(compiler, arg->int_array.el_size), out);
		break;
	case TEP_PRINT_OP:
		out->kind = PHRASE_CHOICE;
		compile_choice(compiler, &arg->op, out);
		break;
	default:
		compiler_fail(compiler);
	}
}

const struct phrase *phrase_compile(struct format_compiler *compiler,
				    const struct tep_print_arg *arg)
{
	struct phrase *phrase = ARENA_NEW(compiler->arena, struct phrase);

	if (!arg || compiler->depth == MAX_FORMAT_DEPTH)
		return compiler_fail(compiler);
	compiler->depth++;
	compile_argument(compiler, arg, phrase);
	compiler->depth--;
	return compiler->has_failed ? NULL : phrase;
}
