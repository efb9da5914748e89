#include "present/listing_style.h"

#include "locate/binary_set.h"
#include "present/source_line.h"

#define FIGURE_WIDTH 7
#define PERIOD_WIDTH 11
#define INLINE_INDENT 2
#define MAX_INDENTED_DEPTH 8
/* A longer mnemonic pushes only its own operands to the right. */
#define MAX_MNEMONIC_WIDTH 10

const char *percent_type_name(struct percent_type type)
{
	if (type.is_global)
		return type.counts_samples ? "global hits" : "global period";
	return type.counts_samples ? "local hits" : "local period";
}

const char *cost_unit_title(enum cost_unit unit)
{
	return unit == COST_PERCENT ? "Percent" : unit == COST_SAMPLES ? "Samples" : "Period";
}

unsigned cost_unit_width(enum cost_unit unit)
{
	return unit == COST_PERIOD ? PERIOD_WIDTH : FIGURE_WIDTH;
}

static size_t word_size(const struct listed_instruction *instruction)
{
	return MIN(instruction->word_size, instruction->bytes.size);
}

struct listing_widths listing_measure(const struct listing *listing)
{
	struct listing_widths widths = { .offset = 1 };

	for (uint64_t size = listing->symbol->end - listing->symbol->start; size >>= 4;)
		widths.offset++;
	vector_for_each(instruction, &listing->instructions) {
		size_t size = instruction->bytes.size, length = strlen(instruction->mnemonic);

		widths.mnemonic = MAX(widths.mnemonic, (unsigned)MIN(length, MAX_MNEMONIC_WIDTH));
		widths.bytes =
			MAX(widths.bytes, (unsigned)(2 * size + size / word_size(instruction)));
	}
	return widths;
}

const char *instruction_arrow_text(const struct listed_instruction *instruction, bool is_utf8)
{
	static const char *const arrows[][2] = {
		[ARROW_NONE] = { " ", " " }, [ARROW_UP] = { "^", "↑" },
		[ARROW_DOWN] = { "v", "↓" }, [ARROW_OUT] = { ">", "→" },
		[ARROW_BACK] = { "<", "←" },
	};

	return arrows[instruction_arrow(instruction)][is_utf8];
}

void listing_add_figure(struct buffer *out, const struct listing *listing,
			const struct listing_style *style, size_t event, struct cost cost)
{
	unsigned width = cost_unit_width(style->unit);

	if (style->unit != COST_PERCENT)
		buffer_add_unsigned(out, style->unit == COST_SAMPLES ? cost.samples : cost.period,
				    width, ' ');
	else if (!cost.samples)
		buffer_add_padded_name(out, "0.00", (int)width);
	else
		buffer_format(out, "%*.2f", (int)width,
			      listing_percent(listing, style->percent_type, event, cost));
}

void listing_add_bytes(struct buffer *out, const struct listing *listing,
		       const struct listed_instruction *instruction, unsigned width)
{
	const struct elf_file *elf = binary_image(listing->binary);
	bool big_endian = elf ? elf->big_endian : listing->binary->set->recording->big_endian;
	struct cursor c = cursor_over(instruction->bytes, false);
	size_t start = out->size;

	while (cursor_left(&c)) {
		struct bytes word = cursor_bytes(&c, MIN(word_size(instruction), cursor_left(&c)));

		for (size_t i = 0; i < word.size; i++)
			buffer_format(out, "%02x", word.data[big_endian ? i : word.size - 1 - i]);
		buffer_add_char(out, ' ');
	}
	buffer_align_left(out, start, width + 1);
}

void listing_add_brief(struct buffer *out, const struct listing *listing,
		       const struct listing_style *style, struct listing_widths widths,
		       const struct listed_instruction *instruction)
{
	size_t start;

	if (style->shows_bytes)
		listing_add_bytes(out, listing, instruction, widths.bytes);
	start = out->size;
	buffer_add_name(out, instruction->mnemonic);
	if (!instruction->operands[0])
		return;
	buffer_align_left(out, start, widths.mnemonic);
	buffer_add_char(out, ' ');
	buffer_add_name(out, instruction->operands);
}

void listing_add_binary(struct buffer *out, const struct annotator *annotator,
			const struct binary *binary, bool full_path)
{
	const struct profile_recording *origin = annotator_origin(annotator, binary);

	buffer_add_name(out, full_path ? binary->identity.path : binary->name);
	if (origin) {
		buffer_add_text(out, " as in ");
		buffer_add_name(out, origin->name);
	}
}

void listing_add_place(struct buffer *out, const struct listing_style *style, const char *file,
		       uint32_t line)
{
	source_line_add(out, file, line, style->full_paths);
}

void listing_add_source(struct buffer *out, const struct listing_style *style,
			const struct listing_row *row)
{
	buffer_add_repeated(out, ' ', (size_t)INLINE_INDENT * MIN(row->depth, MAX_INDENTED_DEPTH));
	if (row->text)
		buffer_add_name(out, row->text + strspn(row->text, " "));
	else
		listing_add_place(out, style, row->source.file, row->source.line);
	if (!row->depth)
		return;
	buffer_add_text(out, "  (inlined from ");
	buffer_add_name(out, row->source.function ? row->source.function : "?");
	if (row->text) {
		buffer_add_text(out, " at ");
		listing_add_place(out, style, row->source.file, row->source.line);
	}
	buffer_add_char(out, ')');
}
