#include "inputs/pack_inputs.h"

#include "inputs/side_by_side.h"
#include "pack/sections.h"
#include "pipeline/packing.h"

static void free_member(void *member)
{
	buffer_free(member);
	free(member);
}

static void *make_member(void *out __attribute__((unused)), struct session *session,
			 struct error *err)
{
	struct buffer *member = NEW(struct buffer);

	if (session_pack(session, member, err))
		return member;
	free_member(member);
	return NULL;
}

static bool write_member(void *out, const struct session *session __attribute__((unused)),
			 void *result)
{
	const struct buffer *member = result;

	output_write(out, member->data, member->size);
	return false;
}

bool pack_inputs(struct input_reader *reader, struct output *out, struct error *err)
{
	struct input_work work = { out, make_member, write_member, free_member };

	pack_add_start(&out->text);
	return input_reader_work_side_by_side(reader, &work, err) &&
	       pack_add_section(&out->text, PACK_END, NULL, 0);
}
