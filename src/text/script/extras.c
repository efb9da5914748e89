#include "text/script/extras.h"

#include <ctype.h>
#include <inttypes.h>

#include "present/branch_label.h"
#include "text/script/fields.h"
#include "text/script/frames.h"

const char *sampled_register_name(const struct arch *arch, size_t bit)
{
	return arch && bit < arch->sampled_register_count ? arch->sampled_registers[bit].name
							  : "unknown";
}

void script_print_register_values(const struct register_block *block, const struct arch *arch,
				  bool swap, struct buffer *text)
{
	struct cursor c = cursor_over(block->values, swap);

	for (uint64_t mask = block->mask; mask; mask &= mask - 1)
		buffer_format(text, "%5s:0x%" PRIx64 " ",
			      sampled_register_name(arch, (size_t)__builtin_ctzll(mask)),
			      cursor_u64(&c));
}

void script_print_registers(const struct register_block *block, const struct arch *arch, bool swap,
			    struct buffer *text)
{
	if (!block->values.size)
		return;
	buffer_format(text, " ABI:%" PRIu64 " ", block->abi);
	script_print_register_values(block, arch, swap, text);
}

static void print_branch_flags(const struct branch *branch, struct buffer *text)
{
	static const char *const speculation[] = { "-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
						   "SPEC_CORRECT_PATH" };

	buffer_format(text, "/%c/%c/%c/%u/%s/%s ",
		      branch->is_predicted	? 'P'
		      : branch->is_mispredicted ? 'M'
						: '-',
		      branch->in_transaction ? 'X' : '-', branch->is_abort ? 'A' : '-',
		      branch->cycles, branch_type_name(branch->type, branch->extended_type),
		      speculation[branch->speculation & 3]);
}

static void print_branch_end(const struct step *step, uint64_t fields, struct buffer *text)
{
	const struct binary *binary = step->frame->binary;
	bool as_offset = !(fields & FIELD_BRSTACK) && binary != binary->set->unknown;

	if ((fields & FIELD_BRSTACKSYM) && !(fields & FIELD_BRSTACK)) {
		frame_print_symbol(step->frame, true, text);
	} else {
		buffer_add_text(text, "0x");
		buffer_add_hex(text, as_offset ? step->frame->offset : step->address, 0);
	}
	if (fields & FIELD_DSO)
		frame_print_binary(binary, NULL, text);
}

void script_print_branches(const struct batch *batch, const struct entry *entry, uint64_t fields,
			   struct buffer *text)
{
	for (size_t i = 0; i < entry->sample.branch_count; i++) {
		const struct step *ends = batch_branch_ends(batch, entry, i);
		struct branch branch = sample_branch(entry->record.event, &entry->sample, i);

		/* perf runs names into the field before them, which nothing could take apart. */
		if ((fields & FIELD_BRSTACK) || !(fields & FIELD_BRSTACKSYM) ||
		    (text->size && isgraph((unsigned char)text->data[text->size - 1])))
			buffer_add_char(text, ' ');
		print_branch_end(&ends[0], fields, text);
		buffer_add_char(text, '/');
		print_branch_end(&ends[1], fields, text);
		print_branch_flags(&branch, text);
	}
}
