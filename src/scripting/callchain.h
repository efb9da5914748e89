/* A sample's stack as perf gives it to a script: a list with a dict for each function. */
#pragma once

#include "pipeline/batch.h"
#include "scripting/pickle.h"
#include "unwind/frame_name.h"

/*
 * A frame's dicts are sent once. Each sample gets copies, since scripts change them. Set detail,
 * and zero the rest.
 */
struct callchain_writer {
	enum name_detail detail;
	VECTOR(const struct sent_frame *) sent; /* By frame id. */
	struct arena arena;
};

void callchain_push(struct callchain_writer *writer, struct pickler *pickler,
		    const struct step *steps, size_t depth);
void callchain_writer_free(struct callchain_writer *writer);

/* What a script calls the binary. NULL for an address outside every mapping. */
const char *callchain_binary_name(const struct binary *binary);
