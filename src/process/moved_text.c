#include "process/moved_text.h"

#define PAGE ((uint64_t)4 << 10)
#define SMALLEST_HUGE_PAGE ((uint64_t)2 << 20)
/* Below this, a JIT's pages may well happen to lie just where a closed library's code did. */
#define LEAST_LIBRARY_TEXT ((uint64_t)64 << 10)

/* All of the text, or the huge pages that fit in it. A program cannot have been closed. */
static bool covers_just(const struct mapping *file, const struct mapping *anonymous,
			bool is_program)
{
	uint64_t size = anonymous->end - anonymous->start;

	if (anonymous->end > file->end)
		return false;
	if (anonymous->start == file->start && anonymous->end == file->end)
		return is_program || size >= LEAST_LIBRARY_TEXT;
	return (anonymous->start | anonymous->end) % SMALLEST_HUGE_PAGE == 0 &&
	       (is_program || (anonymous->start - file->start < SMALLEST_HUGE_PAGE &&
			       file->end - anonymous->end < SMALLEST_HUGE_PAGE));
}

static bool is_in_code_segment(struct binary *binary, uint64_t offset, uint64_t size)
{
	const struct elf_file *elf = binary_image(binary);

	for (size_t i = 0; elf && i < elf->segment_count; i++) {
		const struct elf_segment *segment = &elf->segments[i];

		if (segment->type == PT_LOAD && (segment->flags & PF_X) &&
		    offset + PAGE > segment->offset &&
		    offset + size < segment->offset + segment->file_size + PAGE)
			return true;
	}
	return false;
}

/* The code was moved before the recorder came, which sees only what is left of the file around. */
static bool continues(const struct mapping *file, const struct mapping *anonymous)
{
	return anonymous->is_executable && anonymous->start % SMALLEST_HUGE_PAGE == 0 &&
	       is_in_code_segment(file->binary, file->offset + (file->end - file->start),
				  anonymous->end - anonymous->start);
}

bool moved_text_find(const struct space *space, const struct binary *program,
		     const struct mapping *anonymous, struct mapping *text)
{
	const struct mapping *covered = space_find(space, anonymous->start);
	const struct mapping *file = covered ? covered : space_find(space, anonymous->start - 1);

	if (!file || file->binary->identity.kind != BINARY_FILE)
		return false;
	if (covered ? !(file->is_executable || file->is_moved) ||
			      !covers_just(file, anonymous, file->binary == program)
		    : !continues(file, anonymous))
		return false;
	*text = *anonymous;
	text->binary = file->binary;
	text->offset = file->offset + (anonymous->start - file->start);
	text->is_moved = true;
	return true;
}
