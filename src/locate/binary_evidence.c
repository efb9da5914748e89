/* What the records add to the evidence about a binary, and what an archive must keep of it. */
#include "locate/binary.h"
#include "locate/binary_state.h"

void binary_note_mapping(struct binary *binary, const struct mmap_record *mmap)
{
	evidence_add_mapping(&binary->state->evidence, mmap);
}

void binary_note_process_bits(struct binary *binary, unsigned bits)
{
	if (!binary->state->sought.process_bits)
		binary->state->sought.process_bits = (uint8_t)bits;
}

void binary_note_anonymous_copy(struct binary *binary)
{
	binary->state->evidence.was_anonymous = true;
}

void binary_note_reused_pid(struct binary *binary)
{
	binary->state->evidence.has_reused_pid = true;
}

bool binary_needs_pin(struct binary *binary)
{
	const struct elf_file *image = binary_image(binary);
	const struct binary_state *state = binary->state;
	const struct binary_identity *identity = &binary->identity;
	const struct recorded_path *path = state->sought.path;
	bool has_twin = path->file_count > 1 || path->listings > 1;

	if (!identity->file.inode)
		return false;
	if (state->jit)
		return has_twin;
	if (!image)
		return state->evidence.is_ruled_out && has_twin;
	return state->evidence.is_proven &&
	       (has_twin || (identity->build_id.size &&
			     !build_id_equals(&identity->build_id, &image->build_id)));
}
