/* perf's feature sections, and the records that stand in for them in a pipe. */
#pragma once

#include "perfdata/metadata.h"

/* Fills the info from the sections that metadata holds. A damaged one gives what it can. */
void features_decode(struct metadata *metadata);
/* `perf inject -b` gives a pipe's build ids just before the samples that first need them. */
void features_read_late_build_ids(struct metadata *metadata, struct bytes mapped_records);
/* Takes what a tool record says about the recording. It ignores other types. */
void features_read_record(struct metadata *metadata, const struct raw_record *raw);
