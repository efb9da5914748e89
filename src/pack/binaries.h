/* A pack's binaries: what the recording said of each, and what looking for it found. */
#pragma once

#include "base/buffer.h"
#include "locate/binary_set.h"
#include "locate/packed.h"

struct listed_binary {
	struct binary *binary;
	struct packed_binary *packed;
};

/* By the index that each had in its recording. Zeroed means empty. */
struct packed_binaries {
	VECTOR(struct listed_binary) all;
	struct arena arena;
};

/* After the frames have been named, since only binaries that were sought have a verdict. */
void binaries_write(const struct binary_set *set, struct buffer *rows);
/* Adds them to the set. Both borrow the section. False if it is malformed. */
bool binaries_read(struct bytes section, struct binary_set *set, struct packed_binaries *out);
void packed_binaries_free(struct packed_binaries *binaries);
