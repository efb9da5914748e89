#include "text/script/memory.h"

#include <inttypes.h>

#include "present/memory_words.h"
#include "text/script/fields.h"
#include "text/script/frames.h"

enum {
	SOFTWARE_PAGE_FAULTS = 2,
	SOFTWARE_MINOR_FAULTS = 5,
	SOFTWARE_MAJOR_FAULTS = 6,
};

bool script_is_page_fault(const struct event_attr *attr)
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
	if (!script_is_page_fault(&entry->record.event->attr))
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

void script_print_data_source(uint64_t source, struct buffer *text)
{
	buffer_format(text, "%16" PRIx64 " |OP ", source);
	access_add_operation(text, source);
	buffer_add_text(text, "|LVL ");
	access_add_level(text, source);
	buffer_add_text(text, "|SNP ");
	access_add_snoop(text, source);
	buffer_add_text(text, "|TLB ");
	access_add_tlb(text, source);
	buffer_add_text(text, "|LCK ");
	access_add_lock(text, source);
	buffer_add_text(text, "|BLK ");
	access_add_blocking(text, source);
}

void script_print_page_size(uint64_t size, struct buffer *text)
{
	buffer_add_char(text, ' ');
	memory_add_page_size(text, size);
}
