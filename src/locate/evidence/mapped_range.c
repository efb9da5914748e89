#include "locate/evidence/mapped_range.h"

#define SMALLEST_PAGE ((uint64_t)4 << 10)

static uint64_t round_up(uint64_t number, uint64_t page)
{
	return (number + page - 1) & -page;
}

/* A loader maps a segment, or reserves room for all of them with the first one's rights. */
static bool fits_pages(const struct elf_file *elf, const struct mapped_range *range, uint64_t page)
{
	const struct elf_segment *first = elf_find_segment(elf, PT_LOAD);
	bool starts = false, ends = false;

	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct elf_segment *segment = &elf->segments[i];
		uint64_t span;

		if (segment->type != PT_LOAD)
			continue;
		span = segment->address + segment->memory_size - first->address + first->offset;
		starts |= (segment->offset & -page) == range->start;
		ends |= round_up(segment->offset + segment->file_size, page) == range->end ||
			round_up(span, page) == range->end;
	}
	/* To align a library, glibc reserves more than it spans. */
	return starts && (ends || (!range->start && (first->flags & PF_X) &&
				   range->end > round_up(elf->bytes.size, page) + page));
}

bool mapped_range_fits(const struct mapped_range *range, const struct elf_file *elf)
{
	for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 2) {
		if (fits_pages(elf, range, page))
			return true;
	}
	return !range->end;
}
