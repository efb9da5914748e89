/* The machine code of BPF programs, which perf saves in the recording. */
#pragma once

#include "perfdata/recording.h"

/* From a run-time address to the end of its function; empty if it was not saved. */
struct bytes bpf_recorded_code(const struct recording_info *recording, uint64_t address);
