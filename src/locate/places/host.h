/* The machine that reperf runs on, as a source of files when it also made the recording. */
#pragma once

#include "perfdata/recording.h"

/* This process's vdso; empty if it has none. */
struct bytes host_vdso(void);
/* Of the running kernel; size 0 if it does not say. */
struct build_id host_kernel_build_id(void);
/* The same of a loaded module, whose name is in brackets. */
struct build_id host_module_build_id(const char *name);
/* Whether the host name, kernel release and machine are those in the recording. */
bool host_made_recording(const struct recording_info *recording);
/* Whether both name and kernel differ. A container changes one, and an upgrade the other. */
bool host_is_foreign_to(const struct recording_info *recording);
/* Whether the recording, whose last sample is at this second, was written since the last boot. */
bool host_is_in_boot(const struct recording_info *recording, int64_t last_second);
