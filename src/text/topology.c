#include "text/topology.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "present/memory_words.h"

#define BITS_PER_WORD 64

static void add_line_end(struct buffer *text, struct cursor *c)
{
	buffer_add_name(text, cursor_sized_string(c));
	buffer_add_char(text, '\n');
}

static void add_siblings(struct buffer *text, const char *kind, struct cursor *c)
{
	for (uint32_t left = cursor_u32(c); left && cursor_left(c); left--) {
		buffer_format(text, "# sibling %-7s : ", kind);
		add_line_end(text, c);
	}
}

/* The section grew twice: by each CPU's core and socket, then by the dies. */
static void print_cpus(struct buffer *text, const struct recording_info *info, struct cursor c)
{
	struct cursor counts = recording_feature(info, FEATURE_CPU_COUNT), places;
	AUTO_BUFFER struct buffer threads = { 0 };

	add_siblings(text, "sockets", &c);
	add_siblings(&threads, "threads", &c);
	places = cursor_over(cursor_array(&c, cursor_u32(&counts), 2 * sizeof(uint32_t)), c.swap);
	add_siblings(text, "dies", &c);
	buffer_add_text(text, buffer_string(&threads));
	if (!cursor_left(&places))
		buffer_add_text(text, "# Core ID and Socket ID information is not available\n");
	for (size_t cpu = 0; cursor_left(&places); cpu++) {
		buffer_format(text, "# CPU %zu: Core ID %" PRId32, cpu,
			      (int32_t)cursor_u32(&places));
		if (cursor_left(&c))
			buffer_format(text, ", Die ID %" PRId32, (int32_t)cursor_u32(&c));
		buffer_format(text, ", Socket ID %" PRId32 "\n", (int32_t)cursor_u32(&places));
	}
}

static void print_nodes(struct buffer *text, struct cursor c)
{
	for (uint32_t left = cursor_u32(&c); left && cursor_left(&c); left--) {
		uint32_t node = cursor_u32(&c);
		uint64_t total = cursor_u64(&c), unused = cursor_u64(&c);

		buffer_format(text,
			      "# node%" PRIu32 " meminfo  : total = %" PRIu64 " kB, free = %" PRIu64
			      " kB\n# node%" PRIu32 " cpu list : ",
			      node, total, unused, node);
		add_line_end(text, &c);
	}
}

static void print_caches(struct buffer *text, struct cursor c)
{
	cursor_u32(&c); /* The version. */
	buffer_add_text(text, "# CPU cache info:\n");
	for (uint32_t left = cursor_u32(&c); left && cursor_left(&c); left--) {
		buffer_format(text, "#  L%" PRIu32 " ", cursor_u32(&c));
		cursor_skip(&c, 3 * sizeof(uint32_t)); /* The line size, sets and ways. */
		buffer_add_padded_name(text, cursor_sized_string(&c), -15);
		buffer_add_char(text, ' ');
		buffer_add_padded_name(text, cursor_sized_string(&c), 8);
		buffer_add_text(text, " [");
		buffer_add_name(text, cursor_sized_string(&c));
		buffer_add_text(text, "]\n");
	}
}

/* Lists the bits that are set, as in 0-3,8, and counts them. */
static uint64_t add_bit_ranges(struct buffer *text, struct cursor words)
{
	uint64_t count = 0, run = 0, word = 0, end = (uint64_t)cursor_left(&words) * 8;

	for (uint64_t bit = 0; bit <= end; bit++, word >>= 1) {
		if (bit % BITS_PER_WORD == 0)
			word = cursor_u64(&words);
		if (word & 1) {
			run++;
			continue;
		}
		if (run)
			buffer_format(text, "%s%" PRIu64, count ? "," : "", bit - run);
		if (run > 1)
			buffer_format(text, "-%" PRIu64, bit - 1);
		count += run;
		run = 0;
	}
	return count;
}

static void print_memory_blocks(struct buffer *text, struct cursor c)
{
	uint64_t block_size, count;

	cursor_u64(&c); /* The version. */
	block_size = cursor_u64(&c);
	count = cursor_u64(&c);
	buffer_format(text, "# memory nodes (nr %" PRIu64 ", block size 0x%" PRIx64 "):\n", count,
		      block_size);
	for (; count && cursor_left(&c); count--) {
		AUTO_BUFFER struct buffer blocks = { 0 };
		uint64_t words;

		buffer_format(text, "#  %3" PRIu64 " [", cursor_u64(&c));
		cursor_u64(&c); /* The number of bits, which is given again. */
		words = (cursor_u64(&c) + BITS_PER_WORD - 1) / BITS_PER_WORD;
		memory_add_size(
			text,
			block_size * add_bit_ranges(
					     &blocks,
					     cursor_over(cursor_array(&c, words, sizeof(uint64_t)),
							 c.swap)));
		buffer_format(text, "]: %s\n", buffer_string(&blocks));
	}
}

static void print_hybrid_cpus(struct buffer *text, struct cursor c)
{
	buffer_add_text(text, "# hybrid cpu system:\n");
	for (uint32_t left = cursor_u32(&c); left && cursor_left(&c); left--) {
		buffer_add_text(text, "# ");
		buffer_add_name(text, cursor_sized_string(&c));
		buffer_add_text(text, " cpu list : ");
		add_line_end(text, &c);
	}
}

bool topology_print(struct buffer *text, const struct recording_info *info, enum feature feature)
{
	struct cursor c = recording_feature(info, feature);

	if (feature == FEATURE_CPU_TOPOLOGY)
		print_cpus(text, info, c);
	else if (feature == FEATURE_NUMA_TOPOLOGY)
		print_nodes(text, c);
	else if (feature == FEATURE_CACHE)
		print_caches(text, c);
	else if (feature == FEATURE_MEMORY_TOPOLOGY)
		print_memory_blocks(text, c);
	else if (feature == FEATURE_HYBRID_TOPOLOGY)
		print_hybrid_cpus(text, c);
	else
		return false;
	return true;
}
