/* Puts the functions of a jitdump into an address space, as the samples reach their time. */
#pragma once

#include "locate/binary_set.h"
#include "process/space.h"

/* Zeroed means that the process has no jitdump. */
struct jit_replay {
	struct binary *binary;
	size_t next_load;
	uint64_t clock_offset; /* The recording's time minus the dump's. */
};

/* A runtime announces its dump by mapping it. */
bool is_jitdump_mapping(const struct mmap_record *mmap);

/* These trade a held version of the space for a new one. */
struct space *jit_replay_start(struct jit_replay *replay, struct space *space,
			       struct binary_set *binaries, const struct record *mmap);
struct space *jit_replay_advance(struct jit_replay *replay, struct space *space, uint64_t time);
/* As space_map(), but generated code stays: runtimes often change the rights of its pages. */
struct space *jit_replay_map_anonymous(struct space *space, struct mapping mapping);
