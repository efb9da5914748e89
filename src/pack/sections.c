#include "pack/sections.h"

#include <zstd.h>

#include "base/decompress.h"
#include "base/hash.h"
#include "pack/fields.h"

#define CHECKSUM_SIZE sizeof(uint64_t)
#define SECTION_HEAD_SIZE (3 * sizeof(uint32_t))
#define COMPRESSION_LEVEL 7

static struct cursor little_endian(struct bytes bytes)
{
	return cursor_over(bytes, needs_swap(false));
}

void pack_add_start(struct buffer *file)
{
	uint32_t version = htole32(PACK_VERSION);

	buffer_add_text(file, PACK_MAGIC);
	buffer_add(file, &version, sizeof(version));
}

/* zstd reads frames that follow one another as one. */
static void add_zstd_frame(struct buffer *file, const struct buffer *data)
{
	size_t room = ZSTD_compressBound(data->size);
	size_t size = ZSTD_compress(buffer_reserve(file, room), room, data->data, data->size,
				    COMPRESSION_LEVEL);

	if (ZSTD_isError(size))
		on_out_of_memory();
	file->size += size;
}

bool pack_add_section(struct buffer *file, enum pack_section_kind kind,
		      const struct buffer *columns, size_t count)
{
	size_t start = file->size, checked = start + CHECKSUM_SIZE, size = 0;
	AUTO_BUFFER struct buffer column = { 0 };
	uint32_t head[3];
	uint64_t checksum;

	buffer_add_repeated(file, 0, CHECKSUM_SIZE + SECTION_HEAD_SIZE);
	for (size_t i = 0; i < count; i++) {
		column.size = 0;
		put_bytes(&column, buffer_bytes(&columns[i]));
		size += column.size;
		if (size > MAX_PACK_SECTION_SIZE)
			return false;
		add_zstd_frame(file, &column);
	}
	head[0] = htole32(kind);
	head[1] = htole32((uint32_t)size);
	head[2] = htole32((uint32_t)(file->size - checked - SECTION_HEAD_SIZE));
	memcpy(file->data + checked, head, sizeof(head));
	checksum = htole64(hash_bytes(file->data + checked, file->size - checked));
	memcpy(file->data + start, &checksum, sizeof(checksum));
	return true;
}

bool pack_has_magic(struct bytes file)
{
	return file.size >= strlen(PACK_MAGIC) &&
	       memcmp(file.data, PACK_MAGIC, strlen(PACK_MAGIC)) == 0;
}

bool pack_is_damaged(const char *path, const char *fault, struct error *err)
{
	return error_set(err, ERROR_FORMAT, "%s is a damaged pack: %s; copy or pack it again", path,
			 fault);
}

bool pack_lacks_memory(const char *path, struct error *err)
{
	return error_set(err, ERROR_MEMORY,
			 "the tables of %s do not fit in memory; free some, or raise the limit",
			 path);
}

bool pack_check_start(struct bytes file, const char *path, struct bytes *sections,
		      struct error *err)
{
	struct cursor c = little_endian(file);
	uint32_t version;

	cursor_skip(&c, strlen(PACK_MAGIC));
	version = cursor_u32(&c);
	if (!pack_has_magic(file) || !version)
		return pack_is_damaged(path, "its header is not whole", err);
	if (version > PACK_VERSION)
		return error_set(
			err, ERROR_FORMAT,
			"%s is a pack of format %u, and this reperf reads up to format %d; "
			"use a newer reperf",
			path, version, PACK_VERSION);
	*sections = cursor_bytes(&c, cursor_left(&c));
	return true;
}

bool pack_next_section(struct cursor *sections, struct pack_section *out)
{
	struct cursor c = little_endian((struct bytes){ sections->pos, cursor_left(sections) });
	uint32_t compressed_size;

	out->checksum = cursor_u64(&c);
	out->kind = cursor_u32(&c);
	out->size = cursor_u32(&c);
	compressed_size = cursor_u32(&c);
	if (c.overrun || !out->kind || compressed_size > cursor_left(&c))
		return false;
	cursor_skip(sections, CHECKSUM_SIZE);
	out->checked = cursor_bytes(sections, SECTION_HEAD_SIZE + (uint64_t)compressed_size);
	return true;
}

bool pack_section_is_intact(const struct pack_section *section)
{
	return hash_bytes(section->checked.data, section->checked.size) == section->checksum;
}

bool pack_section_read(const struct pack_section *section, const char *path, struct bytes *contents,
		       struct error *err)
{
	struct bytes compressed = bytes_slice(section->checked, SECTION_HEAD_SIZE, UINT64_MAX);

	*contents = (struct bytes){ 0 };
	if (!pack_section_is_intact(section))
		return pack_is_damaged(path, "a checksum is wrong", err);
	if (section->size > MAX_PACK_SECTION_SIZE)
		return pack_is_damaged(path, "a section is larger than 1 GiB, the limit", err);
	if (!section->size ||
	    decompress_sized(path, COMPRESSION_ZSTD, compressed, section->size, contents, err))
		return true;
	return !error_is_exhaustion(err) &&
	       pack_is_damaged(path, "a section does not decompress", err);
}
