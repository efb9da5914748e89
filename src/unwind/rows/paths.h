/*
 * Follows every path from an instruction, running it symbolically. No one can tell whether a call
 * returns, and what follows one that does not belongs to another path or function. So paths are
 * taken in the order of the calls that they cross, and each place is reached only once.
 */
#pragma once

#include "base/table.h"
#include "unwind/rows/symbolic.h"

struct path {
	uint64_t address;
	struct decoder_mode mode;
	uint8_t predicate; /* The condition that it assumes, or 0. */
	bool follows_call;
	bool has_released_stack; /* Since its last call or branch, as before a tail call. */
	bool has_pushed;	 /* Since its last call or branch, as arguments are. */
	unsigned cost;
	struct value sp_at_call; /* The highest stack pointer that it has called with. */
	struct symbolic_state state;
};

#define PATH_COST_LEVELS 64

/* Zeroed but for run.code, barriers and steps_left. */
struct paths {
	struct symbolic_run run;
	uint64_t barriers[2]; /* Where other functions start: no path runs on into one. */
	uint64_t goal;	      /* Where to stop, or 0. */
	unsigned steps_left;

	struct table seen;
	VECTOR(struct path) waiting[PATH_COST_LEVELS];
};

enum path_end {
	PATH_AT_GOAL,
	PATH_AT_CALL, /* The path is before the call's effects; its continuation is waiting. */
	PATH_AT_RETURN,
	PATH_AT_INDIRECT_JUMP,
	PATH_AT_SWITCH,
	PATH_NONE_LEFT,
};

void paths_start(struct paths *paths, uint64_t address, bool is_thumb, bool follows_call);
/* Runs until some path comes to one of those ends. last is the instruction there. */
enum path_end paths_next(struct paths *paths, struct path *path, struct instruction *last);
void paths_free(struct paths *paths);
