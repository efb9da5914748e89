#include "image/zip.h"

#include "base/alloc.h"

#define ZIP_END_SIGNATURE 0x06054b50
#define ZIP_ENTRY_SIGNATURE 0x02014b50
#define ZIP_STORED 0

/* Sizes, and the offsets of fields. */
enum {
	END_SIZE = 22,
	END_DIRECTORY_OFFSET = 16,
	ENTRY_SIZE = 46,
	ENTRY_METHOD = 10,
	ENTRY_STORED_SIZE = 20,
	ENTRY_NAME_SIZE = 28,
	ENTRY_EXTRA_SIZE = 30,
	ENTRY_COMMENT_SIZE = 32,
	ENTRY_LOCAL_OFFSET = 42,
	LOCAL_SIZE = 30,
	LOCAL_NAME_SIZE = 26,
	LOCAL_EXTRA_SIZE = 28,
};

static uint32_t u16_at(struct bytes zip, uint64_t offset)
{
	struct cursor c = cursor_at(zip, offset, needs_swap(false));

	return cursor_u16(&c);
}

static uint32_t u32_at(struct bytes zip, uint64_t offset)
{
	return u16_at(zip, offset) | u16_at(zip, offset + sizeof(uint16_t)) << 16;
}

static uint64_t directory_offset(struct bytes zip)
{
	/* A comment may follow the end record. */
	for (size_t back = END_SIZE; back <= MIN(zip.size, END_SIZE + UINT16_MAX); back++) {
		if (u32_at(zip, zip.size - back) == ZIP_END_SIGNATURE)
			return u32_at(zip, zip.size - back + END_DIRECTORY_OFFSET);
	}
	return zip.size;
}

static struct bytes member_bytes(struct bytes zip, uint64_t entry)
{
	uint64_t local = u32_at(zip, entry + ENTRY_LOCAL_OFFSET);

	return bytes_slice(zip,
			   local + LOCAL_SIZE + u16_at(zip, local + LOCAL_NAME_SIZE) +
				   u16_at(zip, local + LOCAL_EXTRA_SIZE),
			   u32_at(zip, entry + ENTRY_STORED_SIZE));
}

struct bytes zip_stored_member(struct bytes zip, const char *name)
{
	for (uint64_t entry = directory_offset(zip); u32_at(zip, entry) == ZIP_ENTRY_SIGNATURE;) {
		uint32_t name_size = u16_at(zip, entry + ENTRY_NAME_SIZE);
		struct bytes stored = bytes_slice(zip, entry + ENTRY_SIZE, name_size);

		if (stored.size && stored.size == strlen(name) &&
		    memcmp(stored.data, name, stored.size) == 0 &&
		    u16_at(zip, entry + ENTRY_METHOD) == ZIP_STORED)
			return member_bytes(zip, entry);
		entry += ENTRY_SIZE + name_size + u16_at(zip, entry + ENTRY_EXTRA_SIZE) +
			 u16_at(zip, entry + ENTRY_COMMENT_SIZE);
	}
	return (struct bytes){ 0 };
}
