#include "present/memory_words.h"

#include <inttypes.h>

#include "perfdata/data_source.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define OUTCOME_BITS 3
#define TRANSACTION_TIMING 0xc /* The flags for a synchronous and an asynchronous abort. */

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

void access_add_operation(struct buffer *text, uint64_t source)
{
	buffer_add_text(text, first_flag(source_field(source, SOURCE_OPERATION),
					 NAMES("N/A", "LOAD", "STORE", "PFETCH", "EXEC"), "No"));
}

static void add_numbered_level(struct buffer *text, uint64_t source, unsigned number)
{
	static const char *const levels[LEVEL_UNAVAILABLE] = {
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

	buffer_format(text, "%s%s%s", source & SOURCE_REMOTE ? "Remote " : "",
		      hops[source_field(source, SOURCE_HOPS)], levels[number]);
}

void access_add_level(struct buffer *text, uint64_t source)
{
	unsigned number = source_field(source, SOURCE_LEVEL_NUMBER);
	unsigned flags = source_field(source, SOURCE_LEVEL_FLAGS);
	size_t start = text->size;

	if (number && number != LEVEL_UNAVAILABLE)
		add_numbered_level(text, source, number);
	else
		add_flags(text, start, flags >> OUTCOME_BITS,
			  NAMES("L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
				"Remote RAM (2 hops)", "Remote Cache (1 hop)",
				"Remote Cache (2 hops)", "I/O", "Uncached"));
	if (text->size == start)
		buffer_add_text(text, "N/A");
	else
		buffer_format(text, " %s", first_flag(flags >> 1, NAMES("hit", "miss"), ""));
}

void access_add_snoop(struct buffer *text, uint64_t source)
{
	size_t start = text->size;

	add_flags(text, start, source_field(source, SOURCE_SNOOP),
		  NAMES("N/A", "None", "Hit", "Miss", "HitM"));
	add_flags(text, start, source_field(source, SOURCE_MORE_SNOOP), NAMES("Fwd", "Peer"));
	if (text->size == start)
		buffer_add_text(text, "N/A");
}

void access_add_tlb(struct buffer *text, uint64_t source)
{
	unsigned flags = source_field(source, SOURCE_TLB);
	size_t start = text->size;

	if ((flags & OUTCOME_UNAVAILABLE) || !(flags >> OUTCOME_BITS))
		buffer_add_text(text, "N/A");
	add_flags(text, start, flags >> OUTCOME_BITS, NAMES("L1", "L2", "Walker", "Fault"));
	buffer_format(text, "%s%s", flags & OUTCOME_HIT ? " hit" : "",
		      flags & OUTCOME_MISS ? " miss" : "");
}

void access_add_lock(struct buffer *text, uint64_t source)
{
	buffer_add_text(text,
			first_flag(source_field(source, SOURCE_LOCK), NAMES("N/A", "Yes"), "No"));
}

void access_add_blocking(struct buffer *text, uint64_t source)
{
	static const char *const reasons[] = { " N/A", " Data", " Addr", " Data Addr" };
	unsigned flags = source_field(source, SOURCE_BLOCKED);

	buffer_add_text(text, reasons[flags & OUTCOME_UNAVAILABLE ? 0 : flags >> 1]);
}

void memory_add_size(struct buffer *text, uint64_t size)
{
	const char *unit = "BKMG";

	for (; size >> 10 > 1 && unit[1]; unit++)
		size >>= 10;
	buffer_format(text, "%" PRIu64 "%c", size, *unit);
}

void memory_add_page_size(struct buffer *text, uint64_t size)
{
	if (size)
		memory_add_size(text, size);
	else
		buffer_add_text(text, "N/A");
}

void memory_add_transaction(struct buffer *text, uint64_t flags)
{
	static const char *const names[] = { "EL",    "TX",  "SYNC",	  "ASYNC",
					     "RETRY", "CON", "CAP-WRITE", "CAP-READ" };

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++) {
		if (flags >> bit & 1)
			buffer_format(text, "%s ", names[bit]);
	}
	if (flags && !(flags & TRANSACTION_TIMING))
		buffer_add_text(text, "NEITHER ");
	if (flags >> 32)
		buffer_format(text, ":%" PRIx64, flags >> 32);
}
