/* What Android's simpleperf adds to the format. */
#pragma once

#include "base/buffer.h"
#include "perfdata/metadata.h"

/* Zeroed means at the start. */
struct simpleperf_reader {
	struct buffer split;	   /* The parts so far of a record that was too large for one. */
	struct table file_numbers; /* From the id in a DSO record to its place in embedded_files. */
};

void simpleperf_read_record(struct simpleperf_reader *reader, struct metadata *metadata,
			    const struct raw_record *raw);
/* Early versions strew symbols among the samples. This gathers them before any sample is read. */
void simpleperf_read_ahead(struct simpleperf_reader *reader, struct metadata *metadata,
			   struct bytes records);
void simpleperf_reader_free(struct simpleperf_reader *reader);
/* Ids may also be added after the metadata is finished. */
void simpleperf_read_event_ids(struct metadata *metadata, const struct raw_record *raw);
void simpleperf_decode_features(struct metadata *metadata);
