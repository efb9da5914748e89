#include "image/zip.h"

#define ZLIB_CONST
#include <limits.h>
#include <zlib.h>

#include "base/alloc.h"

#define LOCAL_SIGNATURE 0x04034b50
#define ENTRY_SIGNATURE 0x02014b50
#define END_SIGNATURE 0x06054b50
#define END64_LOCATOR_SIGNATURE 0x07064b50
#define ZIP64_FIELD_ID 1
#define METHOD_STORED 0
#define METHOD_DEFLATED 8
#define FLAG_ENCRYPTED 1

/* Sizes, and the offsets of fields. */
enum {
	END_SIZE = 22,
	END_DIRECTORY_OFFSET = 16,
	END64_LOCATOR_SIZE = 20,
	END64_LOCATOR_END_OFFSET = 8,
	END64_DIRECTORY_OFFSET = 48,
	ENTRY_SIZE = 46,
	ENTRY_FLAGS = 8,
	ENTRY_METHOD = 10,
	ENTRY_STORED_SIZE = 20,
	ENTRY_PLAIN_SIZE = 24,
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

static uint64_t u64_at(struct bytes zip, uint64_t offset)
{
	return u32_at(zip, offset) | (uint64_t)u32_at(zip, offset + sizeof(uint32_t)) << 32;
}

bool is_zip_file(struct bytes head)
{
	return u32_at(head, 0) == LOCAL_SIGNATURE;
}

static uint64_t directory_offset(struct bytes zip, uint64_t end)
{
	uint64_t locator = end - END64_LOCATOR_SIZE;

	if (end < END64_LOCATOR_SIZE || u32_at(zip, locator) != END64_LOCATOR_SIGNATURE)
		return u32_at(zip, end + END_DIRECTORY_OFFSET);
	return u64_at(zip,
		      u64_at(zip, locator + END64_LOCATOR_END_OFFSET) + END64_DIRECTORY_OFFSET);
}

struct zip_listing zip_list(struct bytes zip)
{
	/* A comment may follow the end record. */
	for (size_t back = END_SIZE; back <= MIN(zip.size, END_SIZE + UINT16_MAX); back++) {
		if (u32_at(zip, zip.size - back) == END_SIGNATURE)
			return (struct zip_listing){ zip, directory_offset(zip, zip.size - back) };
	}
	return (struct zip_listing){ zip, zip.size };
}

/* Each number that does not fit its field is in an extra one, in this order. */
static void read_large_numbers(struct bytes extra, struct zip_member *member)
{
	uint64_t *numbers[] = { &member->size, &member->stored_size, &member->header_offset };

	for (struct cursor c = cursor_over(extra, needs_swap(false)); cursor_left(&c);) {
		uint16_t id = cursor_u16(&c);
		struct cursor field = cursor_split(&c, cursor_u16(&c));

		for (size_t i = 0; id == ZIP64_FIELD_ID && i < ARRAY_SIZE(numbers); i++) {
			if (*numbers[i] == UINT32_MAX)
				*numbers[i] = cursor_u64(&field);
		}
	}
}

bool zip_next(struct zip_listing *listing, struct zip_member *out)
{
	struct bytes entry = bytes_slice(listing->zip, listing->next_entry, UINT64_MAX);
	uint32_t name_size = u16_at(entry, ENTRY_NAME_SIZE);
	uint32_t extra_size = u16_at(entry, ENTRY_EXTRA_SIZE);
	bool is_open = !(u16_at(entry, ENTRY_FLAGS) & FLAG_ENCRYPTED);

	if (u32_at(entry, 0) != ENTRY_SIGNATURE)
		return false;
	*out = (struct zip_member){
		.name = bytes_slice(entry, ENTRY_SIZE, name_size),
		.header_offset = u32_at(entry, ENTRY_LOCAL_OFFSET),
		.stored_size = u32_at(entry, ENTRY_STORED_SIZE),
		.size = u32_at(entry, ENTRY_PLAIN_SIZE),
		.is_stored = is_open && u16_at(entry, ENTRY_METHOD) == METHOD_STORED,
		.is_deflated = is_open && u16_at(entry, ENTRY_METHOD) == METHOD_DEFLATED,
	};
	read_large_numbers(bytes_slice(entry, ENTRY_SIZE + name_size, extra_size), out);
	listing->next_entry +=
		ENTRY_SIZE + name_size + extra_size + u16_at(entry, ENTRY_COMMENT_SIZE);
	return out->name.size;
}

bool zip_find(struct bytes zip, const char *name, struct zip_member *out)
{
	for (struct zip_listing listing = zip_list(zip); zip_next(&listing, out);) {
		if (out->name.size == strlen(name) &&
		    memcmp(out->name.data, name, out->name.size) == 0)
			return true;
	}
	return false;
}

struct bytes zip_stored_bytes(struct bytes zip, const struct zip_member *member)
{
	struct bytes local = bytes_slice(zip, member->header_offset, UINT64_MAX);

	return bytes_slice(local,
			   LOCAL_SIZE + u16_at(local, LOCAL_NAME_SIZE) +
				   u16_at(local, LOCAL_EXTRA_SIZE),
			   member->stored_size);
}

size_t zip_inflate_head(struct bytes zip, const struct zip_member *member, uint8_t *head,
			size_t room)
{
	struct bytes packed = zip_stored_bytes(zip, member);
	z_stream stream = { .next_in = packed.data,
			    .avail_in = (unsigned)MIN(packed.size, UINT_MAX),
			    .avail_out = (unsigned)room };

	stream.next_out = head;
	if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
		on_out_of_memory();
	inflate(&stream, Z_SYNC_FLUSH);
	inflateEnd(&stream);
	return room - stream.avail_out;
}
