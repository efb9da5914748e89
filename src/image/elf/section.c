/* The contents of sections: decompressed and relocated on first use. */
#include "image/elf/section.h"

#include "base/decompress.h"
#include "image/elf/relocation.h"

#define COMPRESS_ZSTD 2 /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks. */

static bool is_compressed(const struct elf_section *section)
{
	return (section->flags & SHF_COMPRESSED) || section_is_gnu_compressed(section);
}

static bool needs_unpacking(const struct elf_section *section)
{
	return section->relocations || is_compressed(section);
}

struct packed_section {
	uint32_t type;
	uint64_t size; /* Once unpacked. */
	struct bytes data;
};

static struct packed_section read_packed(const struct elf_file *elf,
					 const struct elf_section *section)
{
	struct cursor c = cursor_over(section_stored_bytes(elf, section), elf->swap);
	struct packed_section packed = { .type = cursor_u32(&c) };

	if (section->flags & SHF_COMPRESSED) {
		cursor_skip(&c, elf->is_64 ? 4 : 0);
		packed.size = cursor_word(&c, elf->is_64);
		cursor_word(&c, elf->is_64);
	} else {
		packed.type = ELFCOMPRESS_ZLIB;
		c.swap = needs_swap(true);
		packed.size = cursor_u64(&c);
	}
	packed.data = cursor_bytes(&c, cursor_left(&c));
	return packed;
}

static void decompress(const struct elf_file *elf, struct elf_section *section)
{
	struct packed_section packed = read_packed(elf, section);
	struct error err;

	if ((packed.type == ELFCOMPRESS_ZLIB || packed.type == COMPRESS_ZSTD) &&
	    !decompress_sized(section->name,
			      packed.type == COMPRESS_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_ZLIB,
			      packed.data, packed.size, &section->unpacked, &err))
		section->lacks_memory = err.code == ERROR_MEMORY;
}

uint64_t elf_section_zlib_data(const struct elf_file *elf, const struct elf_section *section,
			       struct bytes *out)
{
	struct packed_section packed;

	if (!section || !is_compressed(section) || section->relocations)
		return 0;
	packed = read_packed(elf, section);
	*out = packed.data;
	return packed.type == ELFCOMPRESS_ZLIB ? packed.size : 0;
}

static void copy_stored(struct elf_section *section, struct bytes stored)
{
	void *copy = try_resize(NULL, stored.size, 1);

	section->lacks_memory = !copy;
	if (copy)
		section->unpacked =
			(struct bytes){ memcpy(copy, stored.data, stored.size), stored.size };
}

static void unpack(const struct elf_file *elf, struct elf_section *section)
{
	struct bytes stored = section_stored_bytes(elf, section);

	if (is_compressed(section))
		decompress(elf, section);
	else if (stored.size)
		copy_stored(section, stored);
	if (section->relocations)
		elf_relocate(elf, section->relocations, (uint8_t *)section->unpacked.data,
			     section->unpacked.size);
	file_drop_part(&elf->file, stored);
	once_end(&section->unpacking);
}

struct bytes elf_section_bytes(const struct elf_file *elf, struct elf_section *section)
{
	if (!section)
		return (struct bytes){ 0 };
	if (!needs_unpacking(section))
		return section_stored_bytes(elf, section);
	if (once_begin(&section->unpacking))
		unpack(elf, section);
	return section->unpacked;
}

void elf_section_prepare(const struct elf_file *elf, struct elf_section *section)
{
	if (section && needs_unpacking(section) && once_try_begin(&section->unpacking))
		unpack(elf, section);
}

bool elf_section_is_ready(struct elf_section *section)
{
	return !section || !needs_unpacking(section) || once_is_done(&section->unpacking);
}

void elf_note_lack_of_memory(const struct elf_file *elf, struct notes *notes)
{
	for (size_t i = 0; elf && i < elf->section_count; i++) {
		struct error err;

		if (elf->sections[i].lacks_memory &&
		    !error_no_memory(&err, "section %s of %s", elf->sections[i].name, elf->path))
			notes_keep_failure(notes, &err);
	}
}
