#include "present/branch_label.h"

#include <inttypes.h>

#define LEAST_NOTED_ABORTS 0.1 /* In percent. */

static const char *const kind_names[BRANCH_KIND_COUNT] = {
	"COND_FWD", "COND_BWD",	  "UNCOND",	"IND",	      "CALL",	"IND_CALL", "RET",
	"SYSCALL",  "SYSRET",	  "COND_CALL",	"COND_RET",   "ERET",	"IRQ",	    "SERROR",
	"NO_TX",    "FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1", "ARCH_2",   "ARCH_3",
	"ARCH_4",   "ARCH_5",	  "CROSS_4K",	"CROSS_2M",
};

const char *branch_type_name(unsigned type, unsigned extended_type)
{
	unsigned kind = type < BRANCH_KIND_FIRST_EXTENDED ? type : type + extended_type;

	if (kind == BRANCH_KIND_BACKWARD)
		return "COND";
	return kind && kind < BRANCH_KIND_CROSSES_4K ? kind_names[kind] : "";
}

/* Each word has a blank before it. */
static void add_arriving(struct buffer *text, const struct branch_sums *sums)
{
	double aborts = 100.0 * sums->aborts / sums->count;

	for (unsigned kind = 0; kind < BRANCH_KIND_COUNT; kind++) {
		if (sums->kinds >> kind & 1)
			buffer_format(text, " %s", kind_names[kind]);
	}
	if (sums->predicted < sums->count && (sums->predicted || sums->mispredicted))
		buffer_format(text, " predicted:%.1f%%", 100.0 * sums->predicted / sums->count);
	if (aborts >= LEAST_NOTED_ABORTS)
		buffer_format(text, " abort:%.1f%%", aborts);
}

static void add_leaving(struct buffer *text, const struct branch_sums *sums)
{
	if (sums->cycles >= sums->count)
		buffer_format(text, " cycles:%" PRIu64, sums->cycles / sums->count);
	if (sums->iterations < sums->count)
		return;
	buffer_format(text, " iter:%" PRIu32, sums->iterations / sums->count);
	if (sums->iteration_cycles)
		buffer_format(text, " avg_cycles:%" PRIu64,
			      sums->iteration_cycles / sums->iterations);
}

void site_branches_add_note(struct buffer *text, const struct site_branches *branches)
{
	size_t start = text->size;

	buffer_add_char(text, ' ');
	if (branches->arriving.count)
		add_arriving(text, &branches->arriving);
	if (branches->leaving.count)
		add_leaving(text, &branches->leaving);
	if (!branches->arriving.count && !branches->leaving.count)
		buffer_add_text(text, " calltrace");
	if (text->size == start + 1) {
		text->size = start;
		return;
	}
	text->data[start + 1] = '(';
	buffer_add_char(text, ')');
}

static void add_place(struct buffer *text, const struct location *location, bool full_source_path)
{
	struct site site = site_of_location(location);
	struct key_value line = site_source_line(&site, full_source_path);

	buffer_format(text, "%s%c%" PRIu64, line.text ?: "??",
		      line.type == VALUE_UNKNOWN_LINE ? '+' : ':', line.number);
}

void block_add_range(struct buffer *text, const struct timed_block *block, bool full_source_path)
{
	buffer_add_char(text, '[');
	if (block->start)
		add_place(text, block->start, full_source_path);
	else
		buffer_add_text(text, "??");
	buffer_add_text(text, " -> ");
	add_place(text, block->end, full_source_path);
	buffer_add_char(text, ']');
}
