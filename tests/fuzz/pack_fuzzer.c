/*
 * Prints and sums every member of a pack. Checksums and compression would hide the tables from
 * the fuzzer, so an input without a pack's magic is taken as plain sections, and sealed here: each
 * is a byte of kind, four bytes of size and the contents.
 */
#include "fuzzer.h"
#include "pack/fields.h"
#include "pack/sections.h"
#include "pipeline/collect/collector.h"
#include "text/script/script.h"

#define MOST_COLUMNS 16

static void seal(struct bytes plain, struct buffer *pack)
{
	pack_add_start(pack);
	for (struct cursor c = cursor_over(plain, needs_swap(false)); cursor_left(&c);) {
		uint8_t kind = cursor_u8(&c);
		struct cursor contents = cursor_split(&c, cursor_u32(&c));
		struct buffer columns[MOST_COLUMNS];
		size_t count = 0;

		while (count < MOST_COLUMNS && cursor_left(&contents)) {
			struct bytes column = take_bytes(&contents);

			columns[count++] = (struct buffer){ (char *)column.data, column.size, 0 };
		}
		pack_add_section(pack, kind, columns, count);
	}
}

static void print(struct session *session)
{
	struct script_options options = { .record_kinds = ~0U, .inlines = true };
	struct output out;
	struct error err;

	if (!script_fields_parse(&options.fields, "+srcline,+brstacksym,+addr,-trace", &err) ||
	    !output_open(&out, "/dev/null", &err))
		abort();
	script_print(session, &options, &out, &err);
	output_abandon(&out);
}

static void sum(struct session *session)
{
	profile_free(profile_collect(session, &(struct profile_options){ .stacks = true,
									 .detail = NAME_INLINES,
									 .checks_callers = true }));
}

static void read_member(const struct recording_place *place, void (*use)(struct session *),
			struct notes *notes)
{
	struct session_options options = { .threads = 1,
					   .max_depth = MAX_STACK_DEPTH,
					   .stitches = use == sum };
	struct session *session;
	struct error err;

	if (!session_open(place, &options, notes, &session, &err))
		return;
	use(session);
	session_free(session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_BUFFER struct buffer pack = { 0 };
	struct bytes input = { data, size };
	struct pack_members members;
	struct notes notes = { 0 };
	struct input_file file;
	struct error err;

	if (!pack_has_magic(input)) {
		seal(input, &pack);
		input = buffer_bytes(&pack);
	}
	file = input_file_create(input.data, input.size);
	pack_list_members(file.path, file.path, &notes, &members, &err);
	vector_for_each(member, &members.all) {
		struct recording_place place = { file.path, member->name, member->offset, NULL };

		read_member(&place, print, &notes);
		read_member(&place, sum, &notes);
	}
	pack_members_free(&members);
	notes_free(&notes);
	close(file.fd);
	return 0;
}
