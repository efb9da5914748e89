#include "image/elf/layout.h"

#include "base/alloc.h"

/* Linkers put a segment at the first free offset that is congruent with its address. */
bool elf_original_offset_to_address(const struct elf_file *debug_file, uint64_t offset,
				    uint64_t *address)
{
	uint64_t start = 0;

	for (size_t i = 0; i < debug_file->segment_count; i++) {
		const struct elf_segment *segment = &debug_file->segments[i];

		if (segment->type != PT_LOAD)
			continue;
		start += (segment->address - start) % MAX(segment->alignment, 1);
		if (offset - start < segment->memory_size) {
			*address = segment->address + (offset - start);
			return true;
		}
		start += segment->memory_size;
	}
	return false;
}

/* What the entry with this tag points to. */
static struct bytes dynamic_table(const struct elf_file *elf, uint64_t wanted)
{
	const struct elf_segment *dynamic = elf_find_segment(elf, PT_DYNAMIC);
	struct cursor c;

	if (!dynamic)
		return (struct bytes){ 0 };
	c = cursor_over(bytes_slice(elf->bytes, dynamic->offset, dynamic->file_size), elf->swap);
	for (uint64_t tag; (tag = cursor_word(&c, elf->is_64)) != DT_NULL;) {
		uint64_t value = cursor_word(&c, elf->is_64);

		if (tag == wanted)
			return elf_bytes_at(elf, value);
	}
	return (struct bytes){ 0 };
}

/* The last symbol ends the chain of the highest bucket. */
static uint64_t count_by_gnu_hash(const struct elf_file *elf, struct cursor c)
{
	uint32_t bucket_count = cursor_u32(&c), first_hashed = cursor_u32(&c);
	uint64_t filter_words = cursor_u32(&c), last = 0;

	cursor_u32(&c);
	cursor_skip(&c, filter_words * (elf->is_64 ? sizeof(uint64_t) : sizeof(uint32_t)));
	for (uint32_t i = 0; i < bucket_count && !c.overrun; i++) {
		uint32_t start = cursor_u32(&c);

		last = MAX(last, start);
	}
	if (last < first_hashed)
		return first_hashed;
	cursor_skip(&c, (last - first_hashed) * sizeof(uint32_t));
	while (!(cursor_u32(&c) & 1) && !c.overrun)
		last++;
	return last + 1;
}

static uint64_t count_symbols(const struct elf_file *elf)
{
	struct cursor c = cursor_over(dynamic_table(elf, DT_GNU_HASH), elf->swap);

	if (cursor_left(&c))
		return count_by_gnu_hash(elf, c);
	c = cursor_at(dynamic_table(elf, DT_HASH), sizeof(uint32_t), elf->swap);
	return cursor_u32(&c);
}

struct dynamic_symbols elf_dynamic_symbols(const struct elf_file *elf)
{
	uint64_t size = count_symbols(elf) * (elf->is_64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));

	return (struct dynamic_symbols){ bytes_slice(dynamic_table(elf, DT_SYMTAB), 0, size),
					 dynamic_table(elf, DT_STRTAB) };
}
