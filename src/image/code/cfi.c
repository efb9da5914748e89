/* Finding and parsing the entry of a function. */
#include "image/code/cfi.h"

#include "base/coarse_index.h"
#include "base/sort.h"
#include "base/strings.h"
#include "base/vector.h"

enum pointer_encoding {
	POINTER_WORD = 0x00,
	POINTER_ULEB,
	POINTER_U16,
	POINTER_U32,
	POINTER_U64,
	POINTER_SIGNED_WORD = 0x08,
	POINTER_SLEB,
	POINTER_S16,
	POINTER_S32,
	POINTER_S64,
	POINTER_FORMAT_MASK = 0x0f,
	POINTER_PC_RELATIVE = 0x10,
	POINTER_DATA_RELATIVE = 0x30,
	POINTER_BASE_MASK = 0x70,
};

/* A section's bytes, and where they are loaded. */
struct region {
	struct bytes bytes;
	uint64_t address;
};

struct indexed_entry {
	uint64_t start, offset;
};

struct cfi {
	const struct elf_file *elf;
	bool is_eh_frame;
	struct region entries;
	uint64_t header_address;
	struct bytes header_table;	    /* The linker's index: pairs of 32-bit offsets. */
	VECTOR(struct indexed_entry) index; /* Ours, where the linker left none. */
	struct coarse_index starts;	    /* Of either. */
};

struct cfi_entry {
	struct cursor body;
	bool is_common;
	uint64_t common_offset, next_offset;
};

struct common_entry {
	uint8_t pointer_encoding;
	bool has_augmentation_data;
};

static uint64_t read_encoded(struct cursor *c, uint8_t encoding, bool is_64)
{
	switch (encoding & POINTER_FORMAT_MASK) {
	case POINTER_WORD:
	case POINTER_SIGNED_WORD:
		return cursor_word(c, is_64);
	case POINTER_ULEB:
		return cursor_uleb(c);
	case POINTER_SLEB:
		return (uint64_t)cursor_sleb(c);
	case POINTER_U16:
		return cursor_u16(c);
	case POINTER_S16:
		return (uint64_t)(int16_t)cursor_u16(c);
	case POINTER_U32:
		return cursor_u32(c);
	case POINTER_S32:
		return (uint64_t)(int32_t)cursor_u32(c);
	case POINTER_U64:
	case POINTER_S64:
		return cursor_u64(c);
	default:
		cursor_fail(c);
		return 0;
	}
}

static uint64_t read_pointer(struct cursor *c, uint8_t encoding, struct region region, bool is_64)
{
	uint64_t here = region.address + ((uintptr_t)c->pos - (uintptr_t)region.bytes.data);
	uint64_t value = read_encoded(c, encoding, is_64);

	if ((encoding & POINTER_BASE_MASK) == POINTER_PC_RELATIVE)
		value += here;
	else if ((encoding & POINTER_BASE_MASK) == POINTER_DATA_RELATIVE)
		value += region.address;
	return is_64 ? value : (uint32_t)value;
}

static bool read_entry(const struct cfi *cfi, uint64_t offset, struct cfi_entry *out)
{
	struct cursor c = cursor_at(cfi->entries.bytes, offset, cfi->elf->swap);
	uint64_t length = cursor_u32(&c), id, id_offset;
	bool is_long = length == UINT32_MAX;

	if (is_long)
		length = cursor_u64(&c);
	id_offset = cfi->entries.bytes.size - cursor_left(&c);
	out->body = cursor_split(&c, length);
	out->next_offset = id_offset + length;
	id = cursor_word(&out->body, is_long && !cfi->is_eh_frame);
	out->is_common = id == (cfi->is_eh_frame ? 0 : is_long ? UINT64_MAX : UINT32_MAX);
	out->common_offset = cfi->is_eh_frame ? id_offset - id : id;
	return !c.overrun;
}

static void read_augmentation(const char *letters, struct cursor data, struct common_entry *common,
			      struct cfi_function *function)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			common->pointer_encoding = cursor_u8(&data);
		else if (*letters == 'L')
			cursor_u8(&data);
		else if (*letters == 'P')
			read_encoded(&data, cursor_u8(&data), function->is_64);
		else if (*letters == 'S')
			function->is_signal_frame = true;
	}
}

static bool read_common_entry(const struct cfi *cfi, uint64_t offset, struct common_entry *common,
			      struct cfi_function *function)
{
	struct cfi_entry entry;
	struct cursor *c = &entry.body;
	const char *augmentation;
	uint8_t version;

	if (!read_entry(cfi, offset, &entry) || !entry.is_common)
		return false;
	version = cursor_u8(c);
	augmentation = cursor_string(c);
	if (version >= 4)
		cursor_skip(c, 2); /* The sizes of an address and a segment. */
	function->code_alignment = cursor_uleb(c);
	function->data_alignment = cursor_sleb(c);
	function->return_column = version == 1 ? cursor_u8(c) : cursor_uleb(c);
	common->has_augmentation_data = augmentation[0] == 'z';
	if (common->has_augmentation_data)
		read_augmentation(augmentation, cursor_split(c, cursor_uleb(c)), common, function);
	else if (string_equals(augmentation, "S"))
		function->is_signal_frame = true;
	else if (augmentation[0])
		return false;
	function->common_program = cursor_bytes(c, cursor_left(c));
	return !c->overrun;
}

static bool read_function(const struct cfi *cfi, struct cfi_entry *entry, struct cfi_function *out)
{
	struct common_entry common = { POINTER_WORD, false };
	struct cursor *c = &entry->body;

	*out = (struct cfi_function){ .swap = cfi->elf->swap, .is_64 = cfi->elf->is_64 };
	if (entry->is_common || !read_common_entry(cfi, entry->common_offset, &common, out))
		return false;
	out->start = read_pointer(c, common.pointer_encoding, cfi->entries, out->is_64);
	out->end = out->start + read_encoded(c, common.pointer_encoding, out->is_64);
	if (common.has_augmentation_data)
		cursor_skip(c, cursor_uleb(c));
	out->program = cursor_bytes(c, cursor_left(c));
	return !c->overrun;
}

static void build_index(struct cfi *cfi)
{
	struct cfi_function function;
	struct cfi_entry entry;

	for (uint64_t offset = 0; read_entry(cfi, offset, &entry); offset = entry.next_offset) {
		/* The linker leaves the entries of functions that it dropped at address 0. */
		if (read_function(cfi, &entry, &function) && function.start &&
		    function.start < function.end)
			vector_push(&cfi->index, (struct indexed_entry){ function.start, offset });
	}
	sort_by_leading_u64(cfi->index.items, cfi->index.count, sizeof(struct indexed_entry));
}

static void read_header(struct cfi *cfi)
{
	const struct elf_file *elf = cfi->elf;
	const struct elf_segment *segment = elf_find_segment(elf, PT_GNU_EH_FRAME);
	uint8_t entries_encoding, count_encoding, table_encoding;
	struct region header;
	uint64_t address, count;
	struct cursor c;

	if (!segment)
		return;
	header = (struct region){ bytes_slice(elf->bytes, segment->offset, segment->file_size),
				  segment->address };
	c = cursor_over(header.bytes, elf->swap);
	if (cursor_u8(&c) != 1)
		return;
	entries_encoding = cursor_u8(&c);
	count_encoding = cursor_u8(&c);
	table_encoding = cursor_u8(&c);
	address = read_pointer(&c, entries_encoding, header, elf->is_64);
	if (!cfi->entries.bytes.size)
		cfi->entries = (struct region){ elf_bytes_at(elf, address), address };
	count = read_encoded(&c, count_encoding, elf->is_64);
	cfi->header_address = header.address;
	if (table_encoding == (POINTER_DATA_RELATIVE | POINTER_S32) && count <= UINT32_MAX)
		cfi->header_table = cursor_bytes(&c, count * 8);
}

/* Field 0 is a function's start, and field 1 its entry's address. */
static inline uint64_t header_field(const struct cfi *cfi, size_t index, size_t field)
{
	struct cursor c = cursor_at(cfi->header_table, index * 8 + field * 4, cfi->elf->swap);

	return cfi->header_address + (uint64_t)(int32_t)cursor_u32(&c);
}

static size_t entry_count(const struct cfi *cfi)
{
	return cfi->header_table.size / 8 ?: cfi->index.count;
}

static inline uint64_t start_of(const void *table, size_t index)
{
	const struct cfi *cfi = table;

	return cfi->header_table.size ? header_field(cfi, index, 0) : cfi->index.items[index].start;
}

struct cfi *cfi_open(const struct elf_file *elf, enum cfi_section which)
{
	struct cfi *cfi = NEW(struct cfi);
	struct elf_section *section =
		elf_find_section(elf, which == CFI_EH_FRAME ? ".eh_frame" : ".debug_frame");

	cfi->elf = elf;
	cfi->is_eh_frame = which == CFI_EH_FRAME;
	if (section)
		cfi->entries = (struct region){ elf_section_bytes(elf, section), section->address };
	if (cfi->is_eh_frame)
		read_header(cfi);
	if (!cfi->entries.bytes.size) {
		cfi_free(cfi);
		return NULL;
	}
	if (!cfi->header_table.size)
		build_index(cfi);
	cfi->starts = coarse_index_build(cfi, entry_count(cfi), start_of);
	return cfi;
}

void cfi_free(struct cfi *cfi)
{
	if (!cfi)
		return;
	coarse_index_free(&cfi->starts);
	vector_free(&cfi->index);
	free(cfi);
}

static struct cfi *measure(struct cfi *cfi, size_t *size)
{
	*size = cfi ? cfi->index.capacity * sizeof(struct indexed_entry) : 0;
	return cfi;
}

static void *open_eh_frame(void *elf, size_t *size)
{
	return measure(cfi_open(elf, CFI_EH_FRAME), size);
}

static void *open_debug_frame(void *elf, size_t *size)
{
	return measure(cfi_open(elf, CFI_DEBUG_FRAME), size);
}

static void free_shared(void *cfi)
{
	cfi_free(cfi);
}

const struct cfi *cfi_of(struct image *image, enum cfi_section which)
{
	static const struct recipe recipes[] = {
		[CFI_EH_FRAME] = { open_eh_frame, free_shared },
		[CFI_DEBUG_FRAME] = { open_debug_frame, free_shared },
	};

	return image_table(image, &recipes[which]);
}

/* How many entries start at or below the address. */
static size_t count_started(const struct cfi *cfi, uint64_t address)
{
	struct item_range near = coarse_index_narrow(&cfi->starts, entry_count(cfi), address);

	/* No branch depends on a start, since half of those would be mispredicted. */
	for (; near.count > 1; near.count -= near.count / 2)
		near.first +=
			start_of(cfi, near.first + near.count / 2) <= address ? near.count / 2 : 0;
	return near.first + (near.count && start_of(cfi, near.first) <= address);
}

/* Of the last entry that starts at or below the address; UINT64_MAX if none does. */
static uint64_t nearest_entry_offset(const struct cfi *cfi, uint64_t address)
{
	size_t count = count_started(cfi, address);

	if (!count)
		return UINT64_MAX;
	return cfi->header_table.size ? header_field(cfi, count - 1, 1) - cfi->entries.address
				      : cfi->index.items[count - 1].offset;
}

uint64_t cfi_next_start(const struct cfi *cfi, uint64_t address)
{
	size_t count = count_started(cfi, address);

	return count < entry_count(cfi) ? start_of(cfi, count) : UINT64_MAX;
}

bool cfi_find_function(const struct cfi *cfi, uint64_t address, struct cfi_function *out)
{
	struct cfi_entry entry;

	return read_entry(cfi, nearest_entry_offset(cfi, address), &entry) &&
	       read_function(cfi, &entry, out) && address >= out->start && address < out->end;
}
