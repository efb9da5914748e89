/* The start of a recording, and the sections that it points to. */
#pragma once

#include "perfdata/metadata.h"

#define PIPE_HEADER_SIZE 16

/* Whether the file holds all that its header promises. */
enum file_state {
	FILE_WHOLE,
	FILE_UNFINISHED, /* The recorder never wrote the data's size. */
	FILE_CUT_IN_DATA,
	FILE_TRAILER_MISPLACED,
	FILE_CUT_IN_TRAILER,
	FILE_LACKS_THREADS, /* A directory has a gap among its numbered files. */
};

/* Finds the byte order and whether this is the pipe format, from PIPE_HEADER_SIZE bytes. */
bool file_header_identify(struct metadata *metadata, struct bytes start, struct error *err);
/* Reads the events and features of an ordinary file, which metadata then borrows. */
bool file_header_read(struct metadata *metadata, struct bytes file, struct bytes *records,
		      enum file_state *state, struct error *err);
