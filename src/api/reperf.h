/*
 * libreperf: the engine of reperf, which reads perf.data files of any architecture.
 * Build with `pkg-config --cflags --libs reperf`. The manual's page is library.md.
 *
 * Lists.    Names, options and columns are arrays that end with NULL; NULL is an empty one. Options
 *           are the command line's long ones, spelled out: "--symfs=DIR", "--no-inline".
 * Memory.   The caller owns each handle that it is given, and may free them in any order; each
 *           _free() accepts NULL. Arguments are copied. Structures with visible members come only
 *           from the library, and may gain members at their end.
 * Threads.  Any number of threads may use a store, an input, a binary or a const profile at once.
 *           A job or a stream of samples is for one thread at a time. No handle survives fork().
 * Process.  The library never prints, exits or installs a signal handler. It starts threads, and
 *           for some inputs child processes, which it waits for itself.
 * Failures. Memory that an input's size decides, if it cannot be had, gives REPERF_MEMORY. If a
 *           small allocation fails, the library calls abort(). Inputs and binaries are mapped: if
 *           one shrinks while it is read, the process gets SIGBUS. Replace files by renaming.
 * Text.     Names from a recording are valid UTF-8; other bytes and controls are spelled \xNN.
 */
#ifndef REPERF_H
#define REPERF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *reperf_version(void);

/* Jobs: what became of some calls, and a way to stop them. */

enum reperf_code {
	REPERF_OK,
	REPERF_USAGE,	  /* The request is at fault, not an input. */
	REPERF_NOT_FOUND, /* A file or a program is not there. */
	REPERF_FORMAT,	  /* An input is damaged, or of a kind that is not read. */
	REPERF_NO_DATA,	  /* An input is sound, but does not hold what was asked for. */
	REPERF_LIMIT,	  /* An input is past a stated limit. */
	REPERF_MEMORY,
	REPERF_RESOURCE,  /* Descriptors, processes or disk space ran out. */
	REPERF_SYSTEM,	  /* The system refused for another reason, such as permissions. */
	REPERF_TOOL,	  /* An objdump or addr2line failed. */
	REPERF_THRESHOLD, /* The work was done, and its result is past --fail-above. */
	REPERF_CANCELLED = 100,
};

struct reperf_job;

struct reperf_job *reperf_job_new(void);
void reperf_job_free(struct reperf_job *job);
/* From any thread or a signal handler. Its running call, and every later one, is cancelled. */
void reperf_job_cancel(struct reperf_job *job);
/* The file, the cause and the remedy of its last failure; "" if there was none. */
const char *reperf_job_message(const struct reperf_job *job);
/* What the program would have said on stderr, such as which binaries are missing; then NULL. */
const char *reperf_job_note(const struct reperf_job *job, size_t index);
/* How many recordings were skipped or read only in part. That is no failure; notes name them. */
size_t reperf_job_bad_recordings(const struct reperf_job *job);

/* Inputs: some recordings, with the options to read them by. Each use reads them anew. */

/* Keeps what was read from binaries, and what each --symdir held, for the inputs that share it. */
struct reperf_store;
struct reperf_input;

struct reperf_store *reperf_store_new(void);
void reperf_store_free(struct reperf_store *store);

/*
 * A name is whatever -i takes: a recording, an archive, a pack, a folder, a pattern or @LIST. The
 * options are --jobs and those that find binaries, shape stacks or filter. store may be NULL.
 */
enum reperf_code reperf_open(struct reperf_job *job, struct reperf_store *store,
			     const char *const *names, const char *const *options,
			     struct reperf_input **out);
void reperf_input_free(struct reperf_input *input);

/* The files that the names stand for, each with its size in bytes. They are not checked. */
enum reperf_code reperf_list(struct reperf_job *job, const char *const *names,
			     void (*visit)(void *context, const char *path, uint64_t size),
			     void *context);

/* These take the options of `reperf export` and `reperf compare`, after the inputs' own. */
enum reperf_code reperf_export(struct reperf_job *job, const struct reperf_input *input,
			       const char *path, const char *const *options);
/* *text is for free(). It is set with REPERF_OK and REPERF_THRESHOLD, and else NULL. */
enum reperf_code reperf_compare(struct reperf_job *job, const struct reperf_input *before,
				const struct reperf_input *after, const char *const *options,
				char **text);
/* Writes a pack, which reperf_open() reads. */
enum reperf_code reperf_pack(struct reperf_job *job, const struct reperf_input *input,
			     const char *path);

/* Samples, streamed in the order of their recordings and of time. */

/* One function on a stack. */
struct reperf_frame {
	const char *function; /* NULL if unknown. */
	const char *label;    /* The function, or else the binary in brackets, as in [libc.so.6]. */
	const char *binary;   /* Its path on the target; NULL if unknown. */
	const char *file;     /* NULL if unknown. */
	uint64_t address;     /* In the binary, and for a caller inside the call; 0 if unknown. */
	uint32_t line;	      /* 0 if unknown. */
	bool is_inlined;      /* Into the next frame. */
	bool is_kernel;
};

/* One field of a tracepoint. */
struct reperf_field {
	const char *name;
	const char *text;	/* NULL unless it is a string. */
	const int64_t *numbers; /* Otherwise one number, or an array's. */
	size_t count;
	bool is_array, is_signed;
};

/* What was not recorded is NULL, or -1 if it is a signed number and else 0. */
struct reperf_sample {
	int64_t time;	   /* In nanoseconds, on the recording's clock. */
	int64_t timestamp; /* In nanoseconds since 1970. A note says if it is estimated. */
	uint64_t period, ip, data_address;
	int32_t pid, tid, cpu;
	const char *event, *comm, *host, *recording, *cgroup;
	const char *state, *waker; /* With --off-cpu or --wall. */
	const char *stack_end;	   /* "whole", or why the stack has no more frames. */
	/* Leaf first. */
	const struct reperf_frame *const *frames;
	size_t frame_count;
	const struct reperf_field *const *fields;
	size_t field_count;
};

struct reperf_samples;

/* The name of each column, then NULL. *is_default may be NULL. */
const char *reperf_column(size_t index, bool *is_default);
/*
 * No columns means the default ones. Only what they need is worked out, and the other members of a
 * sample are not to be relied on: frames need "stack", their lines "frames", and fields "fields".
 * Reading starts with the first call that asks for samples.
 */
enum reperf_code reperf_samples_open(struct reperf_job *job, const struct reperf_input *input,
				     const char *const *columns, struct reperf_samples **out);
void reperf_samples_free(struct reperf_samples *samples);
/* *out lasts until the next call. At the end it is NULL, and the job has the notes. */
enum reperf_code reperf_samples_next(struct reperf_job *job, struct reperf_samples *samples,
				     const struct reperf_sample **out);
/* Waits at most this long. True if the next call for samples will not have to. */
bool reperf_samples_wait(struct reperf_samples *samples, unsigned milliseconds);

/* The same as a table, in Arrow's C data interface. The caller releases each *out. */
struct ArrowSchema;
struct ArrowArray;

void reperf_samples_schema(const struct reperf_samples *samples, struct ArrowSchema *out);
/* At the end, out->release is NULL. */
enum reperf_code reperf_samples_next_batch(struct reperf_job *job, struct reperf_samples *samples,
					   struct ArrowArray *out);

/* Profiles: samples added up by thread and stack. They need no file any more. */

struct reperf_profile;

/* The cost of one function in one event. A recursive function counts once for each sample. */
struct reperf_function {
	const char *event, *label, *binary;
	uint64_t self_samples, self_period;   /* Where it is the first frame. */
	uint64_t total_samples, total_period; /* Where it is any frame. */
	bool is_inlined;
};

enum reperf_code reperf_collect(struct reperf_job *job, const struct reperf_input *input,
				struct reperf_profile **out);
/* One of stacks from elsewhere, such as a query. Each lists its functions, leaf first. */
struct reperf_profile *reperf_profile_of_stacks(const char *event, size_t count,
						const char *const *comms,
						const char *const *const *stacks,
						const uint64_t *periods);
void reperf_profile_free(struct reperf_profile *profile);
/* Adds part's samples. Functions match by name. The two must be different profiles. */
void reperf_profile_merge(struct reperf_profile *into, const struct reperf_profile *part);
/* Event by event, the highest self_period first. A row lasts only for its visit. */
void reperf_profile_functions(const struct reperf_profile *profile,
			      void (*visit)(void *context, const struct reperf_function *function),
			      void *context);
/* As reperf_export(), for the formats folded, svg and pprof. */
enum reperf_code reperf_profile_export(struct reperf_job *job, const struct reperf_profile *profile,
				       const char *path, const char *const *options);

/* Binaries: from an address to its inline chain. */

struct reperf_binary;

/* The options say where its debug file is, and how to spell names. store may be NULL. */
enum reperf_code reperf_binary_open(struct reperf_job *job, struct reperf_store *store,
				    const char *path, const char *const *options,
				    struct reperf_binary **out);
void reperf_binary_free(struct reperf_binary *binary);
/* Innermost first, and nothing if the address is unknown. A frame lasts only for its visit. */
enum reperf_code
reperf_binary_frames(struct reperf_job *job, struct reperf_binary *binary, uint64_t address,
		     void (*visit)(void *context, const struct reperf_frame *frame), void *context);

#ifdef __cplusplus
}
#endif

#endif
