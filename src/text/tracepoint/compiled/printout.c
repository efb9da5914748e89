#include "text/tracepoint/compiled/printout.h"

#include <ctype.h>

#include "text/tracepoint/compiled/formula.h"
#include "text/tracepoint/compiled/phrase.h"
#include "text/tracepoint/compiled/pointee.h"

#define MAX_WIDTH 999
#define NO_PRECISION SIZE_MAX

enum conversion_kind {
	CONVERT_NOTHING, /* The text after the last one. */
	CONVERT_SIGNED,
	CONVERT_UNSIGNED,
	CONVERT_HEX,
	CONVERT_BY_PRINTF, /* A number in any other style. */
	CONVERT_STRING,
	CONVERT_POINTER,
	CONVERT_FUNCTION,
	CONVERT_FUNCTION_AND_OFFSET,
	CONVERT_POINTEE,
};

/* One % of the format, with the text that comes before it. */
struct conversion {
	struct bytes before;
	enum conversion_kind kind;
	struct word_fit fit;
	bool pads_with_zeros;
	unsigned unused_bits; /* Of a number, by its h or l. */
	const char *printf_format;
	const struct formula *number, *precision;
	const struct phrase *phrase;
	const struct pointee *pointee;
};

struct printout {
	const struct payload_layout *layout;
	const struct payload_field *type;
	size_t fixed_size; /* No field starts beyond this, and no fixed one ends beyond it. */
	bool has_indirect_fields;
	const struct conversion *conversions;
	size_t count;
};

static void add_hex(struct buffer *text, uint64_t number, const struct conversion *conversion)
{
	size_t start = text->size;

	buffer_add_hex(text, number, (unsigned)conversion->fit.width);
	while (conversion->pads_with_zeros && text->data[start] == ' ')
		text->data[start++] = '0';
}

static void add_function(const struct kernel_names *names, uint64_t address, bool with_offset,
			 struct buffer *text)
{
	uint64_t start = 0;
	const char *name = names->find_symbol
				   ? names->find_symbol(names->symbol_context, address, &start)
				   : NULL;

	if (name)
		buffer_add_text(text, name);
	if (name && !with_offset)
		return;
	buffer_add_text(text, name ? "+0x" : "0x");
	buffer_add_hex(text, name ? address - start : address, 0);
}

static void add_string(const struct conversion *conversion, struct payload_printing *printing)
{
	struct word_fit fit = conversion->fit;

	if (conversion->precision) {
		fit.precision = (uint32_t)formula_value(conversion->precision, &printing->payload);
		printing->payload.overrun |= fit.precision > INT32_MAX;
	}
	phrase_print(conversion->phrase, &fit, printing);
}

static void convert(const struct conversion *conversion, struct payload_printing *printing)
{
	struct buffer *text = printing->text;
	uint64_t top = conversion->number ? formula_value(conversion->number, &printing->payload)
						    << conversion->unused_bits
					  : 0;
	uint64_t number = top >> conversion->unused_bits;
	int64_t signed_number = (int64_t)top >> conversion->unused_bits;

	switch (conversion->kind) {
	case CONVERT_NOTHING:
		break;
	case CONVERT_SIGNED:
		buffer_add_signed(text, signed_number, (unsigned)conversion->fit.width);
		break;
	case CONVERT_UNSIGNED:
		buffer_add_unsigned(text, number, (unsigned)conversion->fit.width,
				    conversion->pads_with_zeros ? '0' : ' ');
		break;
	case CONVERT_HEX:
		add_hex(text, number, conversion);
		break;
	case CONVERT_BY_PRINTF:
		buffer_format(text, conversion->printf_format,
			      strpbrk(conversion->printf_format, "di") ? (long long)signed_number
								       : (long long)number);
		break;
	case CONVERT_STRING:
		add_string(conversion, printing);
		break;
	case CONVERT_POINTER:
		buffer_add_text(text, number ? "0x" : "(nil)");
		if (number)
			buffer_add_hex(text, number, 0);
		break;
	case CONVERT_FUNCTION:
	case CONVERT_FUNCTION_AND_OFFSET:
		add_function(printing->names, number, conversion->kind != CONVERT_FUNCTION, text);
		break;
	case CONVERT_POINTEE:
		pointee_print(conversion->pointee, printing);
		break;
	}
}

bool printout_run(const struct printout *printout, struct bytes payload,
		  const struct kernel_names *names, struct buffer *text)
{
	const struct payload_layout *layout = printout->layout;
	struct payload_printing printing = { cursor_over(payload, layout->swap), names, text };
	size_t start = text->size;

	if (payload.size < printout->fixed_size ||
	    payload_number(&printing.payload, printout->type) != layout->id ||
	    (printout->has_indirect_fields && !payload_is_whole(layout, printing.payload)))
		return false;
	for (size_t i = 0; i < printout->count; i++) {
		const struct conversion *conversion = &printout->conversions[i];

		buffer_add(text, conversion->before.data, conversion->before.size);
		convert(conversion, &printing);
	}
	if (printing.payload.overrun)
		text->size = start;
	return !printing.payload.overrun;
}

/* The format as it is being read. */
struct format_reader {
	struct format_compiler compiler;
	const char *at;
	const struct tep_print_arg *arg;
};

static const struct tep_print_arg *next_argument(struct format_reader *reader)
{
	const struct tep_print_arg *arg = reader->arg;

	reader->arg = arg ? arg->next : NULL;
	return arg;
}

static bool take(struct format_reader *reader, char c)
{
	bool is_next = *reader->at == c;

	reader->at += is_next;
	return is_next;
}

static size_t take_count(struct format_reader *reader)
{
	size_t count = 0;

	for (; isdigit((unsigned char)*reader->at) && count <= MAX_WIDTH; reader->at++)
		count = count * 10 + (size_t)(*reader->at - '0');
	reader->compiler.has_failed |= count > MAX_WIDTH;
	return count;
}

/* Up to the next conversion. The format still has the backslashes of C. */
static struct bytes take_text(struct format_reader *reader)
{
	AUTO_BUFFER struct buffer text = { 0 };

	while (*reader->at && (*reader->at != '%' || reader->at[1] == '%')) {
		bool is_escaped = take(reader, '\\');
		char c;

		if (!is_escaped)
			take(reader, '%');
		c = *reader->at;
		if (!c) {
			compiler_fail(&reader->compiler);
			break;
		}
		reader->at++;
		if (is_escaped && strchr("ntr", c))
			c = (char)(c == 'n' ? '\n' : c == 't' ? '\t' : '\r');
		buffer_add_char(&text, c);
	}
	return (struct bytes){ (const uint8_t *)arena_strdup(reader->compiler.arena,
							     buffer_string(&text)),
			       text.size };
}

/* A long has 64 bits also on a 32-bit machine, whose numbers then have no sign. */
static unsigned take_unused_bits(struct format_reader *reader)
{
	if (take(reader, 'h'))
		return take(reader, 'h') ? 56 : 48;
	if (take(reader, 'l')) {
		take(reader, 'l');
		return 0;
	}
	return take(reader, 'L') || take(reader, 'z') ? 0 : 32;
}

/* style is all that stands between the % and the length. */
static void read_number(struct format_reader *reader, const char *style, struct conversion *out)
{
	int style_size = (int)(reader->at - style);
	bool is_plain = strspn(style, "0123456789") == (size_t)style_size;
	char letter;

	out->unused_bits = take_unused_bits(reader);
	letter = *reader->at;
	if (!letter || !strchr("diuxXo", letter) || out->precision) {
		compiler_fail(&reader->compiler);
		return;
	}
	reader->at++;
	out->number = formula_compile(&reader->compiler, next_argument(reader));
	if (is_plain && (letter == 'u' || letter == 'x')) {
		out->kind = letter == 'u' ? CONVERT_UNSIGNED : CONVERT_HEX;
	} else if (is_plain && letter == 'd' && !out->pads_with_zeros) {
		out->kind = CONVERT_SIGNED;
	} else {
		AUTO_FREE char *format = must_format("%%%.*sll%c", style_size, style, letter);

		out->kind = CONVERT_BY_PRINTF;
		out->printf_format = arena_strdup(reader->compiler.arena, format);
	}
}

/* A pointer's width is ignored. */
static void read_pointer(struct format_reader *reader, struct conversion *out)
{
	const struct tep_print_arg *arg = next_argument(reader);

	if (out->precision)
		compiler_fail(&reader->compiler);
	if (take(reader, 'S') || take(reader, 'F'))
		out->kind = CONVERT_FUNCTION_AND_OFFSET;
	else if (take(reader, 's') || take(reader, 'f'))
		out->kind = CONVERT_FUNCTION;
	else
		out->kind = isalpha((unsigned char)*reader->at) ? CONVERT_POINTEE : CONVERT_POINTER;
	if (out->kind == CONVERT_POINTEE)
		out->pointee = pointee_compile(&reader->compiler, &reader->at, arg);
	else
		out->number = formula_compile(&reader->compiler, arg);
}

static void read_conversion(struct format_reader *reader, struct conversion *out)
{
	const char *style = reader->at;

	take(reader, '#');
	out->fit.is_left_aligned = take(reader, '-');
	out->pads_with_zeros = take(reader, '0');
	out->fit.width = take_count(reader);
	out->fit.precision = NO_PRECISION;
	if (take(reader, '.')) {
		if (take(reader, '*'))
			out->precision = formula_compile(&reader->compiler, next_argument(reader));
		else
			out->fit.precision = take_count(reader);
	}
	if (take(reader, 's')) {
		out->kind = CONVERT_STRING;
		out->phrase = phrase_compile(&reader->compiler, next_argument(reader));
	} else if (take(reader, 'p')) {
		read_pointer(reader, out);
	} else {
		read_number(reader, style, out);
	}
}

static void measure_fields(struct printout *printout)
{
	const struct payload_layout *layout = printout->layout;

	for (const struct payload_field *field = layout->fields;
	     field < layout->fields + layout->field_count; field++) {
		printout->fixed_size =
			MAX(printout->fixed_size, (size_t)field->offset + field->size);
		printout->has_indirect_fields |=
			field->place == PAYLOAD_DATA_LOC || field->place == PAYLOAD_REL_LOC;
	}
}

const struct printout *printout_compile(const struct tep_event *event,
					const struct payload_layout *layout, struct arena *arena)
{
	struct format_reader reader = { { layout, .arena = arena },
					event->print_fmt.format,
					event->print_fmt.args };
	struct printout printout = { layout, .type = payload_find_field(layout, "common_type") };
	VECTOR(struct conversion) conversions = { 0 };

	/* The flags mark the events of ftrace itself, and formats that the library cannot read. */
	if (event->flags || !reader.at || !printout.type)
		return NULL;
	do {
		struct conversion *conversion = vector_add(&conversions);

		conversion->before = take_text(&reader);
		if (take(&reader, '%'))
			read_conversion(&reader, conversion);
	} while (*reader.at && !reader.compiler.has_failed);
	printout.count = conversions.count;
	printout.conversions =
		arena_copy(arena, conversions.items, conversions.count * sizeof(struct conversion));
	vector_free(&conversions);
	measure_fields(&printout);
	return reader.compiler.has_failed ? NULL : arena_copy(arena, &printout, sizeof(printout));
}
