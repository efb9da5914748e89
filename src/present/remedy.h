/* What to do about a binary, in the terms of the compiler or the runtime that made its code. */
#pragma once

#include "process/runtime.h"

#define UNMAPPED_REMEDY \
	"record without --synth=no, and with --tail-synthesize if you use --overwrite"
#define MAP_TIMEOUT_PROBLEM \
	"perf ran out of time while listing a process's mappings, so some code has no names"
#define MAP_TIMEOUT_REMEDY "record with --proc-map-timeout 10000"

/* The compiler's flag that keeps frame pointers; NULL if it always does. */
const char *remedy_frame_pointer_flag(struct binary *binary);
const char *remedy_for_folding(struct binary *binary);

/* Each of these results is the caller's to free. */

/* For one that was not found, or cannot be read. */
char *remedy_for_absence(struct binary *binary, enum runtime runtime);
char *remedy_for_names(struct binary *binary, enum runtime runtime);
char *remedy_for_unwinding(struct binary *binary, enum runtime runtime);
/* How to get chains by frame pointers through it. */
char *remedy_by_frame_pointers(struct binary *binary, enum runtime runtime);
