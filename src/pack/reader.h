/*
 * One member of a pack, read as the recording that it was made from. Its records come through a
 * struct recording like any others. Its samples need no unwinding: their stacks are looked up.
 */
#pragma once

#include "base/file.h"
#include "pack/stacks.h"
#include "pack/tail_calls.h"

/* One recording in a pack. */
struct pack_member {
	char *name;	 /* That it had when it was packed. */
	uint64_t offset; /* Of its first section. */
};

struct pack_members {
	VECTOR(struct pack_member) all;
};

/* Fails if there is none. Damage that costs only some goes to notes. */
bool pack_list_members(const char *path, const char *shown_path, struct notes *notes,
		       struct pack_members *out, struct error *err);
void pack_members_free(struct pack_members *members);

struct pack_reader;

/*
 * On success the caller owns *out and *recording, which borrows it. shown_path is for messages.
 * notes must outlive both.
 */
bool pack_reader_open(const char *path, uint64_t member_offset, const char *shown_path,
		      struct notes *notes, struct pack_reader **out, struct recording **recording,
		      struct error *err);
/* Before the first record: fills a new set of binaries and a new table, which then borrow it. */
bool pack_reader_load_tables(struct pack_reader *reader, struct binary_set *binaries,
			     struct frame_table *frames, struct tail_call_answers *tail_calls,
			     struct error *err);
void pack_reader_free(struct pack_reader *reader); /* Accepts NULL. */

/* For samples' resolutions, each of which is a struct packed_stack. */
const struct stack_reader *pack_reader_stacks(const struct pack_reader *reader);
/* Appends the source and the target of each of a sample's branches. Any thread may call this. */
void pack_reader_add_branches(const struct pack_reader *reader, const struct record *record,
			      const struct sample *sample, struct steps *out);
