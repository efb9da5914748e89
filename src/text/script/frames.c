#include "text/script/frames.h"

#include "base/prefetch.h"
#include "locate/binary_set.h"
#include "present/source_line.h"
#include "profile/profile.h"
#include "text/script/fields.h"
#include "unwind/frame_name.h"

#define ADDRESS_WIDTH 16
/* Text is copied in blocks of this size, which compile to a few moves and no call. */
#define COPY_BLOCK 64
/* A longer text is written from where it lies, which spares one of its two copies. */
#define WORTH_QUOTING 384
/* The texts of so few stay in a core's cache, and fetching them ahead would only cost. */
#define FRAMES_THAT_STAY_CACHED 8192

/* A frame has a short list of these, one for each style that it was printed in. */
struct frame_text {
	const struct frame_text *other;
	uint64_t address; /* That the text holds; another process has its own. */
	uint32_t style, size, address_count;
	char bytes[]; /* The text, then the uint32_t position of each address in it. */
};

unsigned frame_style_fields(uint64_t script_fields)
{
	return (unsigned)script_fields &
	       (FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_DSOFF | FIELD_SRCLINE);
}

static void add_function(struct buffer *text, const struct frame_name *name, size_t level,
			 bool with_offset)
{
	const char *function = name->chain.frames[level].function;

	buffer_add_name(text, function ? function : "[unknown]");
	if (function && name->symbol && with_offset) {
		buffer_add_text(text, "+0x");
		buffer_add_hex(text, name->symbol_offset, 0);
	}
}

void frame_print_symbol(const struct frame *frame, bool with_offset, struct buffer *text)
{
	struct frame_name name;

	frame_name_find(frame, NAME_SYMBOL, &name);
	add_function(text, &name, 0, with_offset);
}

/* As in perf: code that is known only by a list of names has none. */
static bool has_offsets(const struct binary *binary)
{
	enum binary_kind kind = binary->identity.kind;

	return kind != BINARY_KERNEL && kind != BINARY_BPF && kind != BINARY_JIT &&
	       binary != binary->set->unknown;
}

void frame_print_binary(const struct binary *binary, const uint64_t *offset, struct buffer *text)
{
	buffer_add_text(text, " (");
	buffer_add_name(text, binary->identity.kind == BINARY_MODULE ? binary->name
								     : binary->identity.path);
	if (offset && has_offsets(binary)) {
		buffer_add_text(text, "+0x");
		buffer_add_hex(text, *offset, 0);
	}
	buffer_add_char(text, ')');
}

static void add_binary(struct buffer *text, const struct frame_style *style,
		       const struct frame *frame)
{
	const struct elf_file *image = style->kernel_path && binary_is_kernel(frame->binary)
					       ? binary_image(frame->binary)
					       : NULL;

	if (!image) {
		frame_print_binary(frame->binary,
				   style->fields & FIELD_DSOFF ? &frame->offset : NULL, text);
		return;
	}
	buffer_add_text(text, " (");
	buffer_add_name(text, image->path);
	buffer_add_char(text, ')');
}

static void add_level(struct buffer *text, const struct frame_style *style,
		      const struct frame *frame, const struct frame_name *name, size_t level)
{
	bool is_inlined = level + 1 < name->chain.count;

	if (style->fields & FIELD_SYM) {
		buffer_add_char(text, ' ');
		add_function(text, name, level, style->fields & FIELD_SYMOFF);
	}
	if ((style->fields & FIELD_DSO) && !is_inlined && !frame_is_tail_call(frame))
		add_binary(text, style, frame);
	if (style->fields & FIELD_SRCLINE) {
		buffer_add_text(text, "\n  ");
		source_line_add(text, name->chain.frames[level].file,
				name->chain.frames[level].line, style->full_source_path);
	}
	if (is_inlined)
		buffer_add_text(text, " (inlined)");
	else if (frame_is_tail_call(frame))
		buffer_add_text(text, TAIL_CALL_MARK);
	if (style->is_in_stack)
		buffer_add_char(text, '\n');
}

static void find_name(const struct frame_style *style, const struct frame *frame,
		      struct frame_name *name)
{
	if (style->inlines && style->is_in_stack)
		frame_name_find(
			frame, style->fields & FIELD_SRCLINE ? NAME_INLINES : NAME_FUNCTIONS, name);
	else if (style->fields & (FIELD_SYM | FIELD_SRCLINE))
		frame_name_find(frame, style->fields & FIELD_SRCLINE ? NAME_LINE : NAME_SYMBOL,
				name);
	else
		*name = (struct frame_name){ .chain.count = 1 };
	if (name->label) {
		name->chain.frames[name->chain.count - 1].function = name->label;
		name->symbol_offset = 0;
	}
}

static uint32_t style_key(const struct frame_style *style)
{
	return style->fields | style->is_in_stack;
}

/* Of two threads that race here, one's text may be lost, and is then made again. */
static __attribute__((noinline)) const struct frame_text *
make_text(struct frame_printer *printer, const struct frame_style *style, const struct step *step)
{
	struct buffer *scratch = &printer->scratch;
	uint32_t positions[MAX_INLINE_DEPTH];
	struct frame_text *made;
	struct frame_name name;
	size_t positions_size;

	find_name(style, step->frame, &name);
	scratch->size = 0;
	for (size_t level = 0; level < name.chain.count; level++) {
		buffer_add_char(scratch, style->is_in_stack ? '\t' : ' ');
		positions[level] = (uint32_t)scratch->size;
		buffer_add_hex(scratch, step->address, ADDRESS_WIDTH);
		add_level(scratch, style, step->frame, &name, level);
	}
	positions_size = name.chain.count * sizeof(positions[0]);
	made = arena_alloc(&printer->texts,
			   sizeof(*made) + MAX(scratch->size + positions_size, COPY_BLOCK));
	*made = (struct frame_text){ frame_cache_get(printer->known_texts, step->frame),
				     step->address, style_key(style), (uint32_t)scratch->size,
				     (uint32_t)name.chain.count };
	memcpy(made->bytes, scratch->data, scratch->size);
	memcpy(made->bytes + scratch->size, positions, positions_size);
	frame_cache_put(printer->known_texts, step->frame, made);
	printer->texts_made++;
	return made;
}

static void replace_addresses(char *copy, const struct frame_text *original, uint64_t address)
{
	char digits[ADDRESS_WIDTH], *digit = digits + ADDRESS_WIDTH;

	memset(digits, ' ', sizeof(digits));
	do
		*--digit = "0123456789abcdef"[address & 15];
	while (address >>= 4);
	for (size_t i = 0; i < original->address_count; i++) {
		uint32_t position;

		memcpy(&position, original->bytes + original->size + i * sizeof(position),
		       sizeof(position));
		memcpy(copy + position, digits, sizeof(digits));
	}
}

void frame_prefetch_texts(struct frame_printer *printer, const struct step *steps, size_t count)
{
	if (frame_cache_size(printer->known_texts) <= FRAMES_THAT_STAY_CACHED)
		return;
	for (size_t i = 0; i < count; i++) {
		const void *text = frame_cache_get(printer->known_texts, steps[i].frame);

		prefetch(text);
		prefetch_at(text, CACHE_LINE);
	}
}

static inline const struct frame_text *
text_of(struct frame_printer *printer, const struct frame_style *style, const struct step *step)
{
	const struct frame_text *made = frame_cache_get(printer->known_texts, step->frame);

	while (made && made->style != style_key(style))
		made = made->other;
	return made ?: make_text(printer, style, step);
}

static inline void copy_text(struct buffer *text, const struct frame_text *made, uint64_t address)
{
	char *copy = buffer_reserve(text, (size_t)made->size + COPY_BLOCK);

	if (made->size <= COPY_BLOCK)
		memcpy(copy, made->bytes, COPY_BLOCK);
	else
		memcpy(copy, made->bytes, made->size);
	text->size += made->size;
	if (made->address != address)
		replace_addresses(copy, made, address);
}

void frame_add_text(struct frame_printer *printer, const struct frame_style *style,
		    const struct step *step, struct buffer *text)
{
	copy_text(text, text_of(printer, style, step), step->address);
}

void frame_print(struct frame_printer *printer, const struct frame_style *style,
		 const struct step *steps, size_t count, struct batch *batch)
{
	size_t shortest_quote = printer->may_quote && style->is_in_stack ? WORTH_QUOTING : SIZE_MAX;

	for (const struct step *step = steps; step < steps + count; step++) {
		const struct frame_text *made = text_of(printer, style, step);

		if (made->size >= shortest_quote && made->address == step->address)
			batch_quote(batch, made->bytes, made->size);
		else
			copy_text(&batch->output, made, step->address);
	}
}

void frame_print_kept(const struct frame_printer *printer, struct bytes text, struct batch *batch)
{
	if (printer->may_quote && text.size >= WORTH_QUOTING)
		batch_quote(batch, (const char *)text.data, text.size);
	else
		buffer_add(&batch->output, text.data, text.size);
}

void frame_printer_free(struct frame_printer *printer)
{
	arena_free(&printer->texts);
	buffer_free(&printer->scratch);
}
