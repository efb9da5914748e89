/*
 * An ELF file of any class and byte order. Its headers are decoded when it is opened; everything
 * else is read in place. All functions may be called from any thread, and all results are valid
 * until elf_free().
 *
 * A relocatable file has no addresses of its own. Its loaded sections get their offsets in the file
 * as addresses, and each undefined symbol gets a few bytes behind them. Its debug sections and the
 * branches in its code are relocated to match.
 */
#pragma once

#include <elf.h>

#include "base/build_id.h"
#include "base/file.h"
#include "base/notes.h"
#include "base/once.h"

struct elf_section {
	const char *name;
	uint32_t type, link, info;
	uint64_t flags, address, offset, size, alignment;
	struct elf_section *relocations; /* Of a section that needs them. */
	struct once unpacking;
	struct bytes unpacked;	  /* Owned; only for a section that cannot be read in place. */
	atomic_bool lacks_memory; /* Unpacking failed for that reason, and not from damage. */
};

struct elf_segment {
	uint32_t type, flags;
	uint64_t offset, address, file_size, memory_size, alignment;
};

struct elf_file {
	char *path;
	struct bytes bytes;
	struct mapped_file file; /* Zeroed if the bytes are not a mapped file. */
	void *owned_memory;
	bool is_64, big_endian, swap;
	uint16_t type, machine;
	uint32_t flags;
	uint64_t entry;
	uint64_t imports_address; /* Of a relocatable file. */
	struct build_id build_id; /* As a recording has it: at most its first 20 bytes. */
	struct bytes whole_build_id;
	struct elf_section *sections;
	struct elf_segment *segments;
	size_t section_count, segment_count;
};

/* On success the caller owns *out. */
bool elf_open(const char *path, struct elf_file **out, struct error *err);
/* The same for borrowed bytes. To hand them over, set owned_memory afterwards. */
bool elf_open_memory(const char *name, struct bytes bytes, struct elf_file **out,
		     struct error *err);
void elf_free(struct elf_file *elf); /* Accepts NULL. */

/* Gives the separate debug file of a relocatable binary its addresses. Call before any use. */
void elf_adopt_addresses(struct elf_file *debug_file, const struct elf_file *binary);

#define ELF_IMPORT_SIZE 16

static inline uint64_t elf_import_address(const struct elf_file *elf, uint64_t symbol_number)
{
	return elf->imports_address + symbol_number * ELF_IMPORT_SIZE;
}

/* NULL unless the section has contents here. ".debug_x" also finds ".zdebug_x". */
struct elf_section *elf_find_section(const struct elf_file *elf, const char *name);
struct elf_section *elf_find_section_of_type(const struct elf_file *elf, uint32_t type);

static inline bool elf_is_go(const struct elf_file *elf)
{
	return elf_find_section(elf, ".go.buildinfo");
}

/* Whether a compiler or a linker has signed it with these words. */
bool elf_was_made_by(const struct elf_file *elf, const char *words);

const struct elf_segment *elf_find_segment(const struct elf_file *elf, uint32_t type);

/* The contents, decompressed on first use. Empty for NULL or a damaged section. */
struct bytes elf_section_bytes(const struct elf_file *elf, struct elf_section *section);
/* Decompresses a section unless another thread is at it, so that threads share a list of them. */
void elf_section_prepare(const struct elf_file *elf, struct elf_section *section);
/* Whether elf_section_bytes() would answer at once. */
/* For a reader that inflates a section itself: its size, or 0 unless it is plain zlib data. */
uint64_t elf_section_zlib_data(const struct elf_file *elf, const struct elf_section *section,
			       struct bytes *out);
bool elf_section_is_ready(struct elf_section *section);
/* Keeps a failure if a section was given as empty for lack of memory. Accepts NULL. */
void elf_note_lack_of_memory(const struct elf_file *elf, struct notes *notes);

/* The loaded bytes from an address to the end of its segment. */
struct bytes elf_bytes_at(const struct elf_file *elf, uint64_t address);
/* False if no loadable segment holds this offset of the file. */
bool elf_offset_to_address(const struct elf_file *elf, uint64_t offset, uint64_t *address);
/* The reverse. */
bool elf_address_to_offset(const struct elf_file *elf, uint64_t address, uint64_t *offset);
bool elf_has_code_section_at(const struct elf_file *elf, uint64_t address);

/* The GNU build id among a run of notes. */
struct bytes elf_notes_build_id(struct bytes notes, bool swap);
