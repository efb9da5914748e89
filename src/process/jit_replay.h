/* Puts generated code into an address space: a jitdump's as the samples reach its time. */
#pragma once

#include "locate/binary_set.h"
#include "process/space.h"

/* Zeroed means that the process has no jitdump. */
struct jit_replay {
	struct binary *binary;
	size_t next_load;
	uint64_t clock_offset; /* The recording's time minus the dump's. */
	int32_t child_pid;     /* Of a forked child, which takes only its own later loads; or 0. */
	bool has_forked;
};

/* A runtime announces its dump by mapping it. */
bool is_jitdump_mapping(const struct mmap_record *mmap);

void jit_replay_fork(struct jit_replay *child, struct jit_replay *parent, int32_t child_pid);
/* Whether a map file names code among the addresses of a mapping. */
bool jit_map_names_any(struct binary *map, const struct mapping *mapping);

/* These trade a held version of the space for a new one. */
struct space *jit_replay_start(struct jit_replay *replay, struct space *space,
			       struct binary_set *binaries, const struct record *mmap,
			       const char *root);
struct space *jit_replay_advance(struct jit_replay *replay, struct space *space, uint64_t time);
/* As space_map(), but generated code stays: runtimes often change the rights of its pages. */
struct space *jit_replay_map_anonymous(struct space *space, struct mapping mapping);
/* Gives the map file those addresses. */
struct space *jit_map_overlay(struct space *space, struct binary *map,
			      const struct mapping *mapping);
