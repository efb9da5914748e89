/* Turns one recording's records and resolved samples into a member of a pack. For one thread. */
#pragma once

#include "pack/stacks.h"
#include "pack/tail_calls.h"

struct pack_writer;

/* The caller owns the result, which borrows both. */
struct pack_writer *pack_writer_new(struct binary_set *binaries, struct frame_table *frames,
				    const struct tail_call_answers *tail_calls);
void pack_writer_free(struct pack_writer *writer);

/* These two take the records in the recording's order. */
void pack_writer_add_record(struct pack_writer *writer, const struct record *record);
/* branches has the source and the target of each branch. */
void pack_writer_add_sample(struct pack_writer *writer, const struct record *record,
			    const struct sample *sample, const struct address_view *view,
			    const struct sample_steps *steps, const struct step *branches);

/* Names the frames on this many threads, and adds the member to file. */
bool pack_writer_finish(struct pack_writer *writer, const struct recording *recording,
			unsigned threads, struct buffer *file, struct error *err);
