/* A recording as a stream of records in time order. For one thread at a time. */
#pragma once

#include "base/device_facts.h"
#include "base/error.h"
#include "base/notes.h"
#include "perfdata/format.h"
#include "perfdata/record.h"
#include "perfdata/scan/drop_list.h"

struct recording;

struct recorded_build_id {
	const char *path;
	struct build_id id;
	enum cpu_mode mode;
};

/* A function whose name the recording itself holds, as simpleperf's do. */
struct embedded_symbol {
	uint64_t address, size;
	const char *name;
};

enum embedded_type {
	EMBEDDED_KERNEL,
	EMBEDDED_MODULE,
	EMBEDDED_ELF,
	EMBEDDED_DEX,
	EMBEDDED_SYMBOL_MAP, /* A runtime's perf-PID.map. */
};

struct embedded_file {
	const char *path;
	uint32_t type; /* An enum embedded_type, or one that we do not know. */
	uint64_t min_address;
	uint64_t min_address_offset; /* UINT64_MAX if unknown. */
	VECTOR(struct embedded_symbol) symbols;
};

/* A source of events, and the number that their attrs have as type. */
struct pmu {
	uint32_t type;
	const char *name;
};

/* What is known before the first record. It lasts until recording_free(). */
struct recording_info {
	const char *path;
	bool big_endian;
	bool is_pipe, is_simpleperf;
	bool has_unwound_chains; /* reperf wrote it. Its chains are whole, and point into the calls.
				  */
	bool is_packed; /* It comes from a pack: its samples have no registers, stack or chain. */
	const char *machine;  /* `uname -m`, or what the registers show; NULL if unknown. */
	const char *hostname; /* NULL if not recorded, as is the next. */
	const char *os_release;
	const char *kcore_directory;		      /* Of a --kcore recording, or NULL. */
	uint64_t first_sample_time, last_sample_time; /* 0 if not recorded. */
	VECTOR(struct event *) events;
	VECTOR(struct recorded_build_id) build_ids;
	VECTOR(struct embedded_file) embedded_files;
	struct device_facts facts;
	struct bytes embedded_kallsyms;
	struct bytes tracing_data;
	VECTOR(struct pmu) pmus;
	bool is_directory, is_compressed;
	uint64_t data_offset, data_size; /* As the header states them. */
	/* In seconds since 1970: when simpleperf says that it ended, or else the file's time. */
	int64_t modified_at;
	bool has_feature[FEATURE_LIMIT];
	struct bytes features[FEATURE_LIMIT]; /* Undecoded, in the recording's byte order. */
};

/*
 * path is a file, a directory or "-". On success the caller owns *out. Damage that costs only a
 * part of the recording goes to notes, which must outlive it. If the file changes meanwhile or
 * memory runs out, the records end early and notes keeps the failure.
 */
bool recording_open(const char *path, struct notes *notes, struct recording **out,
		    struct error *err);
void recording_free(struct recording *recording); /* Accepts NULL. */
const struct recording_info *recording_info(const struct recording *recording);
/* Sets the path that is shown, for a recording that was opened as a temporary copy. */
void recording_rename(struct recording *recording, const char *path);

static inline struct cursor recording_feature(const struct recording_info *info, size_t feature)
{
	return cursor_over(info->features[feature], needs_swap(info->big_endian));
}

/* Whether the samples of some event have this field. */
bool events_record(const struct recording_info *info, enum sample_field field);

/* These two are for before the first record. Neither changes a pack. */
void recording_keep_file_order(struct recording *recording);
/*
 * Also hands out the recorder's own records. For a dump, also the kernel's that nothing else reads;
 * then each has its offset, and each sample's body follows its header.
 */
void recording_yield_all(struct recording *recording, bool is_dumped);

enum read_result {
	READ_RECORD,
	READ_WOULD_WAIT, /* A pipe has nothing yet, and may_wait is false. */
	READ_END,
};

/* A sample that reads a group of counters comes out once for each counter that grew. */
enum read_result recording_next(struct recording *recording, bool may_wait, struct record *out);
/* Call it after each batch of records, to spread the work of decompressing evenly. */
void recording_read_ahead(struct recording *recording);

/*
 * What a record points to lasts until a mark taken after it is released. Releasing, in the order
 * of the marks, is what keeps memory from following the file's size.
 */
uint64_t recording_mark(struct recording *recording); /* Never 0. */
void recording_release(struct recording *recording, uint64_t mark);

/* Takes what it can of the records up to a mark out of memory. They stay readable. */
void recording_page_out(struct recording *recording, uint64_t mark);
/* Whether records lie in buffers, as a pipe's or decompressed ones do, and cannot be paged out. */
bool recording_is_buffered(const struct recording *recording);

/* Paging that the reader would otherwise do while other threads wait for it. */
struct paging_work {
	struct bytes to_map;
	struct drop_list to_drop;
};

/* Optional. What it gives must be done once, on any thread, before recording_free(). */
struct paging_work recording_take_paging(struct recording *recording);
void paging_work_do(struct paging_work work);

/* From 0 to 1; negative if the length is unknown. */
double recording_progress(const struct recording *recording);

struct event_counts {
	uint64_t samples, lost_samples, filtered_samples;
};

/* What has been read so far, with the records that recording_next() does not hand out. */
struct record_counts {
	uint64_t total;
	uint64_t by_type[TYPE_LIMIT];  /* See record_type_name(). */
	struct event_counts *by_event; /* By the event's index. */
};

const struct record_counts *recording_counts(const struct recording *recording);
/* Whether damage has cost it records. That is known once all have been read. */
bool recording_lacks_records(const struct recording *recording);

struct metadata;

/* Records that some other reader has put in order already. */
struct record_source {
	void *context;
	/* Fills zeroed metadata, and the counts of all but samples. */
	bool (*describe)(void *context, struct metadata *metadata, struct record_counts *counts,
			 struct error *err);
	/* False at the end. What *out points to lasts until coming_mark is released. */
	bool (*next)(void *context, uint64_t coming_mark, struct record *out);
	void (*release)(void *context, uint64_t mark);
	double (*progress)(const void *context);
};

/* As recording_open(). The source's context must outlive the result. */
bool recording_open_source(const struct record_source *source, const char *path,
			   struct recording **out, struct error *err);
