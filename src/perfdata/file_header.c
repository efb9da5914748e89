#include "perfdata/file_header.h"

#include "base/decompress.h"
#include "perfdata/attr.h"

#define MAGIC_SIZE 8
#define HEADER_SIZE_WITHOUT_FEATURES 72
#define SECTIONS_TRIED 2
#define FEATURE_WORDS (FEATURE_LIMIT / 64)

struct file_section {
	uint64_t offset, size;
};

static struct file_section cursor_section(struct cursor *c)
{
	uint64_t offset = cursor_u64(c);

	return (struct file_section){ offset, cursor_u64(c) };
}

static bool starts_with(struct bytes bytes, const char *magic)
{
	return bytes.size >= strlen(magic) && memcmp(bytes.data, magic, strlen(magic)) == 0;
}

bool file_header_identify(struct metadata *metadata, struct bytes start, struct error *err)
{
	struct recording_info *info = &metadata->info;
	struct cursor c = cursor_at(start, MAGIC_SIZE, needs_swap(false));
	uint64_t size = cursor_u64(&c);

	if (!start.size)
		return error_set(err, ERROR_FORMAT,
				 "%s is empty; make a recording with perf record", info->path);
	if (starts_with(start, "SIMPLEPERF"))
		return error_set(
			err, ERROR_FORMAT,
			"%s is a report of simpleperf; give the perf.data that it was made from",
			info->path);
	if (starts_with(start, ZSTD_FILE_MAGIC))
		return error_set(err, ERROR_FORMAT,
				 "%s is zstd data; name an archive's file with -i, or unpack a "
				 "recording with zstd -d",
				 info->path);
	if (!starts_with(start, "PERFILE2") && !starts_with(start, "2ELIFREP") &&
	    !starts_with(start, "PERFFILE"))
		return error_set(
			err, ERROR_FORMAT,
			"%s is not a perf.data file: it does not start with PERFILE2; "
			"give a file that perf record wrote, unpacked if it was compressed",
			info->path);
	if (c.overrun)
		return error_set(err, ERROR_FORMAT,
				 "%s is cut off inside its header; copy or record it again",
				 info->path);
	/* The oldest magic is the same in both byte orders, but a header is small. */
	info->big_endian =
		starts_with(start, "PERFFILE") ? size > UINT32_MAX : starts_with(start, "2ELIFREP");
	info->is_pipe = (info->big_endian ? bswap_64(size) : size) == PIPE_HEADER_SIZE;
	metadata->swap = needs_swap(info->big_endian);
	return true;
}

static bool read_events(struct metadata *metadata, struct bytes file, struct file_section attrs,
			uint64_t stride, struct error *err)
{
	struct cursor c = cursor_over(bytes_slice(file, attrs.offset, attrs.size), metadata->swap);
	const char *path = metadata->info.path;
	uint64_t id_bytes_left = MIN(file.size, MAX_EVENT_IDS * FIELD_SIZE);

	if (stride < ATTR_MIN_SIZE + SECTION_SIZE || cursor_left(&c) < stride)
		return error_set(
			err, ERROR_FORMAT,
			"%s is damaged or cut off: its list of events is missing; copy or record it again",
			path);
	if (cursor_left(&c) / stride > MAX_EVENTS)
		return error_set(
			err, ERROR_LIMIT,
			"%s lists more than %d events, the limit; if it is not damaged, record fewer",
			path, MAX_EVENTS);
	while (cursor_left(&c) >= stride) {
		struct event *event =
			metadata_add_event(metadata, cursor_bytes(&c, stride - SECTION_SIZE));
		struct file_section ids = cursor_section(&c);

		if (ids.size > id_bytes_left)
			continue;
		id_bytes_left -= ids.size;
		metadata_add_ids(metadata, event, bytes_slice(file, ids.offset, ids.size));
	}
	return true;
}

/* The bitmap is made of the writer's longs. perf always records the host's name. */
static void read_feature_bitmap(struct cursor *c, bool big_endian, uint64_t words[FEATURE_WORDS])
{
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		words[i] = cursor_u64(c);
	if (!big_endian || (words[0] >> FEATURE_HOSTNAME & 1) ||
	    !(words[0] >> (32 + FEATURE_HOSTNAME) & 1))
		return;
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		words[i] = words[i] << 32 | words[i] >> 32;
}

/* False if some are missing. */
static bool read_features(struct metadata *metadata, struct bytes file, struct cursor *header)
{
	const struct recording_info *info = &metadata->info;
	struct cursor table = cursor_at(file, info->data_offset + info->data_size, metadata->swap);
	uint64_t words[FEATURE_WORDS];
	bool is_whole = true;

	read_feature_bitmap(header, info->big_endian, words);
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
		struct file_section section;
		struct bytes bytes;

		if (!(words[feature / 64] >> feature % 64 & 1))
			continue;
		section = cursor_section(&table);
		bytes = bytes_slice(file, section.offset, section.size);
		if (table.overrun || bytes.size != section.size)
			is_whole = false;
		if (bytes.size || (!table.overrun && !section.size))
			metadata_set_feature(metadata, feature, bytes);
	}
	return is_whole;
}

/* With no records at all, the feature table is where they would be, and it points past itself. */
static bool starts_with_feature_table(const struct metadata *metadata, struct bytes file)
{
	struct cursor c = cursor_at(file, metadata->info.data_offset, metadata->swap);
	struct file_section first = cursor_section(&c);

	return first.offset > metadata->info.data_offset && first.offset <= file.size &&
	       first.size <= file.size - first.offset;
}

/* Whether what follows the stated end of the records is no feature table, even a damaged one. */
static bool records_go_on(const struct metadata *metadata, struct bytes file)
{
	uint64_t end = metadata->info.data_offset + metadata->info.data_size;
	uint64_t furthest = MAX(file.size, end + (uint64_t)FEATURE_LIMIT * SECTION_SIZE);
	struct cursor c = cursor_at(file, end, metadata->swap);

	for (unsigned i = 0; i < SECTIONS_TRIED; i++) {
		struct file_section section = cursor_section(&c);

		if (c.overrun || (section.offset > end && section.offset <= furthest &&
				  section.size <= file.size))
			return false;
	}
	return true;
}

static bool has_features(struct cursor header)
{
	uint64_t any = 0;

	for (size_t i = 0; i < FEATURE_WORDS; i++)
		any |= cursor_u64(&header);
	return any;
}

bool file_header_read(struct metadata *metadata, struct bytes file, struct bytes *records,
		      enum file_state *state, struct error *err)
{
	struct recording_info *info = &metadata->info;
	struct cursor c = cursor_at(file, MAGIC_SIZE, metadata->swap);
	uint64_t header_size = cursor_u64(&c), attr_stride = cursor_u64(&c);
	struct file_section attrs = cursor_section(&c), data = cursor_section(&c);

	cursor_section(&c); /* Event types, long unused. */
	if (c.overrun)
		return error_set(err, ERROR_FORMAT,
				 "%s is cut off inside its header; copy or record it again",
				 info->path);
	if (!read_events(metadata, file, attrs, attr_stride, err))
		return false;
	info->data_offset = data.offset;
	info->data_size = data.size;
	*records = bytes_slice(file, data.offset, data.size);
	*state = FILE_WHOLE;
	if (!data.size && !starts_with_feature_table(metadata, file)) {
		*records = bytes_slice(file, data.offset, UINT64_MAX);
		*state = FILE_UNFINISHED;
	} else if (records->size < data.size) {
		*state = FILE_CUT_IN_DATA;
	} else if (header_size <= HEADER_SIZE_WITHOUT_FEATURES || !has_features(c)) {
		return true;
	} else if (records_go_on(metadata, file)) {
		*records = bytes_slice(file, data.offset, UINT64_MAX);
		*state = FILE_TRAILER_MISPLACED;
	} else if (!read_features(metadata, file, &c)) {
		*state = FILE_CUT_IN_TRAILER;
	}
	return true;
}
