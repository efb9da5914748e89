/* The machine that reperf runs on, as a source of files when it also made the recording. */
#pragma once

#include "perfdata/recording.h"

/* This process's vdso; empty if it has none. */
struct bytes host_vdso(void);
/* Of the running kernel; size 0 if it does not say. */
struct build_id host_kernel_build_id(void);
/* Whether the host name, kernel release and machine are those in the recording. */
bool host_made_recording(const struct recording_info *recording);
/* Whether both name and kernel differ. A container changes one, and an upgrade the other. */
bool host_is_foreign_to(const struct recording_info *recording);
