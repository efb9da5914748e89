#include "text/script/memory.h"

#include <inttypes.h>

#include "text/script/fields.h"
#include "text/script/frames.h"

enum {
	SOFTWARE_PAGE_FAULTS = 2,
	SOFTWARE_MINOR_FAULTS = 5,
	SOFTWARE_MAJOR_FAULTS = 6,
};

/* Where the parts of the kernel's perf_mem_data_src start. In most, bit 0 means "not available". */
enum {
	SOURCE_OPERATION = 0,
	SOURCE_LEVEL_OUTCOME = 6,
	SOURCE_LEVEL_FLAGS = 8,
	SOURCE_SNOOP = 19,
	SOURCE_LOCK = 24,
	SOURCE_TLB_OUTCOME = 27,
	SOURCE_TLB_LEVELS = 29,
	SOURCE_LEVEL_NUMBER = 33,
	SOURCE_REMOTE = 37,
	SOURCE_MORE_SNOOP = 38,
	SOURCE_BLOCKED_ON_DATA = 41,
	SOURCE_BLOCKED_ON_ADDRESS = 42,
	SOURCE_HOPS = 43,
};

#define LEVEL_NOT_AVAILABLE 15
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static bool is_page_fault(const struct event_attr *attr)
{
	return attr->type == EVENT_SOFTWARE &&
	       (attr->config == SOFTWARE_PAGE_FAULTS || attr->config == SOFTWARE_MINOR_FAULTS ||
		attr->config == SOFTWARE_MAJOR_FAULTS);
}

/* binary is NULL outside every mapping. */
static void print_symbol(struct binary *binary, uint64_t offset, bool with_offset,
			 struct buffer *text)
{
	buffer_add_char(text, ' ');
	if (binary)
		frame_print_symbol(&(struct frame){ binary, offset, .kind = FRAME_DATA },
				   with_offset, text);
	else
		buffer_add_text(text, "[unknown]");
}

void script_print_address(const struct entry *entry, uint64_t fields, struct buffer *text)
{
	uint64_t address = entry->sample.address, offset;
	const struct mapping *mapping;

	buffer_add_hex(text, address, 16);
	if (!is_page_fault(&entry->record.event->attr))
		return;
	mapping = space_find(entry->view.user, address);
	offset = mapping ? address - mapping->start + mapping->offset : 0;
	if (fields & FIELD_SYM)
		print_symbol(mapping ? mapping->binary : NULL, offset, fields & FIELD_SYMOFF, text);
	if ((fields & FIELD_DSO) && mapping)
		frame_print_binary(mapping->binary, fields & FIELD_DSOFF ? &offset : NULL, text);
	else if (fields & FIELD_DSO)
		buffer_add_text(text, " ([unknown])");
}

/* names has one for each bit from the lowest, then NULL. */
static const char *first_flag(uint64_t bits, const char *const *names, const char *otherwise)
{
	for (; *names; names++, bits >>= 1) {
		if (bits & 1)
			return *names;
	}
	return otherwise;
}

/* Adds to the list that begins at start. */
static void add_flags(struct buffer *text, size_t start, uint64_t bits, const char *const *names)
{
	for (; *names; names++, bits >>= 1) {
		if (bits & 1)
			buffer_format(text, "%s%s", text->size > start ? " or " : "", *names);
	}
}

static void add_numbered_level(struct buffer *text, uint64_t source, unsigned number)
{
	static const char *const levels[LEVEL_NOT_AVAILABLE] = {
		"",    "L1",	   "L2",  "L3",	 "L4",	      "L2 MHB",	 "Memory-side Cache",
		"L0",  "Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM"
	};
	static const char *const hops[] = { "",
					    "core, same node ",
					    "node, same socket ",
					    "socket, same board ",
					    "board ",
					    "",
					    "",
					    "" };

	buffer_format(text, "%s%s%s", source >> SOURCE_REMOTE & 1 ? "Remote " : "",
		      hops[source >> SOURCE_HOPS & 7], levels[number]);
}

static void add_level(struct buffer *text, uint64_t source)
{
	unsigned number = source >> SOURCE_LEVEL_NUMBER & 15;
	size_t start = text->size;

	if (number && number != LEVEL_NOT_AVAILABLE)
		add_numbered_level(text, source, number);
	else
		add_flags(text, start, source >> SOURCE_LEVEL_FLAGS,
			  NAMES("L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
				"Remote RAM (2 hops)", "Remote Cache (1 hop)",
				"Remote Cache (2 hops)", "I/O", "Uncached"));
	if (text->size == start)
		buffer_add_text(text, "N/A");
	else
		buffer_format(text, " %s",
			      first_flag(source >> SOURCE_LEVEL_OUTCOME, NAMES("hit", "miss"), ""));
}

static void add_snoop(struct buffer *text, uint64_t source)
{
	size_t start = text->size;

	add_flags(text, start, source >> SOURCE_SNOOP, NAMES("N/A", "None", "Hit", "Miss", "HitM"));
	add_flags(text, start, source >> SOURCE_MORE_SNOOP, NAMES("Fwd", "Peer"));
	if (text->size == start)
		buffer_add_text(text, "N/A");
}

static void add_tlb(struct buffer *text, uint64_t source)
{
	size_t start = text->size;

	add_flags(text, start, source >> SOURCE_TLB_LEVELS, NAMES("L1", "L2", "Walker", "Fault"));
	buffer_format(text, "%s%s%s", text->size == start ? "N/A" : "",
		      source >> SOURCE_TLB_OUTCOME & 1 ? " hit" : "",
		      source >> SOURCE_TLB_OUTCOME & 2 ? " miss" : "");
}

void script_print_data_source(uint64_t source, struct buffer *text)
{
	bool on_data = source >> SOURCE_BLOCKED_ON_DATA & 1;
	bool on_address = source >> SOURCE_BLOCKED_ON_ADDRESS & 1;

	buffer_format(text, "%16" PRIx64 " |OP %s|LVL ", source,
		      first_flag(source >> SOURCE_OPERATION,
				 NAMES("N/A", "LOAD", "STORE", "PFETCH", "EXEC"), "No"));
	add_level(text, source);
	buffer_add_text(text, "|SNP ");
	add_snoop(text, source);
	buffer_add_text(text, "|TLB ");
	add_tlb(text, source);
	buffer_format(text, "|LCK %s|BLK %s%s%s",
		      first_flag(source >> SOURCE_LOCK, NAMES("N/A", "Yes"), "No"),
		      on_data ? " Data" : "", on_address ? " Addr" : "",
		      on_data || on_address ? "" : " N/A");
}

void script_print_size(uint64_t size, struct buffer *text)
{
	const char *unit = "BKMG";

	for (; size >> 10 > 1 && unit[1]; unit++)
		size >>= 10;
	buffer_format(text, "%" PRIu64 "%c", size, *unit);
}

void script_print_page_size(uint64_t size, struct buffer *text)
{
	buffer_add_text(text, size ? " " : " N/A");
	if (size)
		script_print_size(size, text);
}
