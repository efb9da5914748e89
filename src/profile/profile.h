/*
 * The samples of one or more recordings as tables of distinct things, which every view but `script`
 * is computed from. A profile is a value: it owns its rows and their strings, and points to no
 * recording and no file. Any thread may read it.
 *
 * Each table is in order of first appearance, whatever the thread count, and an id is an index.
 */
#pragma once

#include "base/binary_kind.h"
#include "base/build_id.h"
#include "base/cpu.h"
#include "base/device_facts.h"
#include "base/execution.h"
#include "base/stack_end.h"
#include "base/strings.h"
#include "base/thread_state.h"
#include "base/vector.h"
#include "profile/branch_tables.h"

/* Follows the name of a function that --tail-calls has put back. */
#define TAIL_CALL_MARK " (tail-call)"
#define UNKNOWN_HOST "[unknown]"
/* Columns that the events off-cpu and wall have values in. */
#define STATE_COLUMN "state"
#define WAKER_COLUMN "waker"

/* A machine. Process ids and times mean something only together with it. */
struct profile_host {
	uint32_t id;
	const char *name;    /* NULL if not recorded; such a host is never the same as another. */
	const char *machine; /* `uname -m`; NULL if unknown. */
	bool big_endian;
	/* Of its samples. first_time is the larger if it has none. */
	uint64_t first_time, last_time;
	uint64_t started_at;	 /* first_time in nanoseconds since 1970; 0 if unknown. */
	bool is_start_estimated; /* From when the file was written. */
};

struct profile_recording {
	uint32_t id;
	const char *name;
	const struct profile_host *host;
	const char *os_release; /* NULL if not recorded. */
	struct device_facts facts;
	uint64_t lost_samples;
	/* The time of day at which its clock read 0, in nanoseconds since 1970; 0 if unknown. */
	uint64_t clock_start;
};

/* How far an event's number means the same from one recording to the next. */
enum event_scope {
	EVENT_OF_MACHINE, /* A counter of one kind of CPU, known only by its name. */
	EVENT_GENERIC,	  /* Linux gives it one code everywhere, whatever it is called. */
	EVENT_TRACED,	  /* A tracepoint or a stage's, which has one name everywhere. */
};

/* One of the things that were counted, or that a stage of the pipeline worked out. */
struct profile_event {
	uint32_t id;
	const char *name;
	enum event_scope scope;
	uint32_t type; /* With code, as in perf_event_attr. */
	uint64_t code;
	const char *machine; /* Where it was first seen; NULL if unknown. */
	bool counts_user, counts_kernel;
	bool counts_time; /* Its periods are nanoseconds. */
	/* It is off-cpu or wall: a sample is a stretch of a thread's life, and starts at its time.
	 */
	bool is_thread_time;
	bool repeats_others; /* It is made of events that the profile has too. */
	bool is_dummy;	     /* It only carries mappings and task records. */
	/* Of its group, whose members follow it in the table; itself if it is in none. */
	const struct profile_event *leader;
	const char *group_name; /* On a leader; NULL for an anonymous group. */
	uint64_t frequency;	/* In Hz; 0 if it had a fixed period, or its recordings differ. */
	uint64_t recorded_samples; /* Before any filter. */
};

/* Who a thread was at some time. */
struct profile_task {
	uint32_t id;
	const struct profile_host *host;
	int32_t pid, tid;
	/* How many processes had its pid before, and how many threads its tid. */
	uint32_t pid_reuses, tid_reuses;
	const char *cgroup; /* Its path, or NULL if unknown. Equal as comm. */
	const char *comm;   /* Equal names are equal pointers. */
	bool is_filtered;   /* The filters on names and ids refuse it. */
};

/* One build of a program, a library, a kernel or other code. */
struct profile_binary {
	uint32_t id;
	enum binary_kind kind;
	enum execution execution;
	bool holds_methods; /* Of Java or Kotlin, as ART runs them. */
	const char *name;   /* The short one that reports show. */
	const char *path;
	struct build_id build_id;
	uint64_t base_address; /* Where it is linked to start; 0 for most libraries. */
	uint64_t edition;      /* Differs where the rest is equal, but the addresses may not be. */
	/* The first binary of this name in an earlier recording, or itself. */
	const struct profile_binary *namesake;
	/* The first recording that had it, and its index among all that this one mapped. */
	const struct profile_recording *recording;
	uint32_t mapped_index;
};

/* A function's code in one build. */
struct profile_symbol {
	uint32_t id;
	const struct profile_binary *binary;
	const struct function *function;
	uint64_t start, end;
	const char *name; /* Still mangled. */
	bool is_thumb;
};

/*
 * What samples are charged to. In one recording a real function is one symbol, and an inlined one
 * is a name and a declaration in a binary. Other builds of the binary share it if they have the
 * name.
 */
struct function {
	uint32_t id;
	/* The id of the first function of this name in an earlier recording's binaries, or its own.
	 */
	uint32_t namesake;
	const char *name; /* Demangled. NULL for an unnamed place, which is a function to itself. */
	const struct profile_binary *binary; /* The first build that had it. */
	const struct profile_symbol *symbol; /* In that build; NULL if inlined or unnamed. */
	uint64_t offset;		     /* Of an unnamed place, in the binary. */
	uint32_t declaration;		     /* Stands for its place in the source; 0 if unknown. */
	bool is_inlined;
	bool is_found; /* In code without symbols. Its name is its address, so no other build has
			  it. */
	bool is_merged_method; /* It has the code of its name in all binaries that hold methods. */
	bool is_filtered;      /* The filters on binaries and symbols refuse it. */
	bool is_kernel_stray;  /* See profile_mark_kernel_strays(). */
};

/* One function at a location. The line is the instruction's, or that of the inlined call. */
struct level {
	const struct function *function;
	const char *file; /* NULL if unknown. Equal names are equal pointers. */
	uint32_t line;
};

/* A distinct place in the code of one build. */
struct location {
	const struct profile_binary *binary;
	const struct profile_symbol *symbol; /* NULL if none covers it. */
	uint64_t offset;		     /* In the mapped file. */
	uint64_t run_time_address;	     /* In the first process that had it. */
	uint64_t address; /* In the binary; for a caller, inside the call instruction. */
	uint64_t symbol_offset;
	bool has_address;
	bool is_false_caller; /* A chain that lists it has gone astray. Only if that was checked. */
	bool is_tail_call;    /* Its function had left the stack by a jump, and was put back. */
	uint32_t level_count;
	struct level *levels; /* Innermost first; the last is the real function. */
};

struct stack {
	uint32_t id, depth;
	uint8_t end; /* An enum stack_end. */
	bool is_stitched;
	uint32_t locations[]; /* Leaf first. */
};

/* The samples that are alike in all of this and in the profile's columns. */
struct tally {
	uint32_t event, task, stack;
	uint32_t leaf; /* The sampled instruction's location: nearly always the stack's first. */
	uint8_t mode;  /* An enum cpu_mode. */
	bool is_filtered;
	uint64_t samples, period;
};

enum column_type {
	COLUMN_NUMBER,
	COLUMN_TEXT,
	COLUMN_TASK,
};

/* Something more that tallies differ by, such as the CPU. A profile has only those asked for. */
struct tally_column {
	const char *name;
	enum column_type type;
};

/* A tally's value in a column. Zeroed means 0 or none, and equal values are equal bytes. */
union tally_cell {
	uint64_t number;
	const char *text;
	const struct profile_task *task;
};

/* One sample. */
struct timed_sample {
	uint64_t time, period;
	uint32_t tally, cpu;
};

/* A sample of a thread's time is a stretch, and any other a moment. */
static inline uint64_t timed_sample_end(const struct profile_event *event,
					const struct timed_sample *sample)
{
	return sample->time + (event->is_thread_time ? sample->period : 0);
}

/* The names that the filters asked for, each NULL unless they asked for exactly one. */
struct sole_names {
	const char *comm, *binary, *symbol;
};

struct profile {
	const char *name; /* Of its recording, or of the set of them. */
	/* Each branch is a sample of period 1, whose leaf is its target and whose stack is its
	 * source and target. */
	bool holds_branches;
	bool holds_history; /* Each stack is what pipeline/collect/branch_history.h makes of a
			       sample. */
	struct sole_names sole;

	VECTOR(struct profile_host *) hosts;
	VECTOR(struct profile_recording *) recordings;
	VECTOR(struct profile_event *) events;
	VECTOR(struct profile_task *) tasks;
	VECTOR(struct profile_binary *) binaries; /* Those that have locations. */
	VECTOR(struct profile_symbol *) symbols;
	VECTOR(struct function *) functions;
	VECTOR(struct location) locations;
	VECTOR(struct stack *) stacks;
	VECTOR(struct tally) tallies;
	VECTOR(struct tally_column) columns;
	VECTOR(union tally_cell) cells; /* For each tally, one for each column. */
	/* The samples that have a time. Recording follows recording, each in its own order of time.
	 */
	VECTOR(struct timed_sample) timeline;
	VECTOR(struct block_tally) blocks;
	VECTOR(struct branch_sums) histories; /* See tally_history(). */
	VECTOR(size_t) history_starts;	      /* By tally. */

	struct string_set strings;
	struct arena arena;
	struct merge_index *merge_index; /* Kept from one profile_merge() to the next. */
};

struct profile *profile_new(void);
void profile_free(struct profile *profile); /* Accepts NULL. */

/*
 * Adds part's samples, and copies all that they need. Functions match by name, events only if they
 * count the same, and tasks only on the same host. Rows keep their ids, so the result depends only
 * on the order of the merges. An empty profile takes its name and its columns from the first part.
 */
void profile_merge(struct profile *into, const struct profile *part);
/* Frees what makes the next merge quick. */
void profile_end_merging(struct profile *profile);
/*
 * A high address outside every mapping is either kernel code that was not recorded, or rubbish in a
 * user's call chain. This marks the functions of the first kind, by where the stacks have them.
 */
void profile_mark_kernel_strays(struct profile *profile);

/* The profile's one copy of a text. NULL stays NULL. */
const char *profile_string(struct profile *profile, const char *text);
struct device_facts profile_facts(struct profile *profile,
				  struct device_facts facts); /* The same. */
/* Adds a copy of a row to one of the tables of pointers, gives it its id, and points to it. */
#define profile_add_row(profile, table, ...) \
	({ \
		__typeof__(**(profile)->table.items) added_ = (__VA_ARGS__); \
		added_.id = (uint32_t)(profile)->table.count; \
		vector_push(&(profile)->table, \
			    arena_copy(&(profile)->arena, &added_, sizeof(added_))); \
		*vector_last(&(profile)->table); \
	})

bool profile_has_column(const struct profile *profile, const char *column);
/* Zeroed if the profile has no such column. */
union tally_cell tally_cell(const struct profile *profile, const struct tally *tally,
			    const char *column);
/* The longest time from first sample to last on any one host. */
uint64_t profile_duration(const struct profile *profile);
uint64_t profile_lost_samples(const struct profile *profile);

/* For a profile that holds history. Call it for each new tally, before the next is made. */
void profile_add_history(struct profile *profile, uint32_t tally, const struct branch_sums *sums,
			 size_t count);
/* One sum for each of the tally's branches, in the order that they are shown. */
const struct branch_sums *tally_history(const struct profile *profile, uint32_t tally,
					size_t *count);
/* NULL if that is unknown, or if the code cannot have run straight from there within one function.
 */
const struct location *block_start(const struct profile *profile, const struct block_tally *block);

static inline enum thread_state tally_state(const struct profile *profile,
					    const struct tally *tally)
{
	return (enum thread_state)tally_cell(profile, tally, STATE_COLUMN).number;
}

static inline const char *host_name(const struct profile_host *host)
{
	return host->name ? host->name : UNKNOWN_HOST;
}

static inline uint64_t host_wide_id(const struct profile_host *host, uint32_t reuses, int32_t id)
{
	return (uint64_t)host->id << 44 | (uint64_t)(reuses & 0xfff) << 32 | (uint32_t)id;
}

/* Numbers that tell apart the threads, or processes, that had one id on two hosts or in turn. */
static inline uint64_t thread_number(const struct profile_task *task)
{
	return host_wide_id(task->host, task->tid_reuses, task->tid);
}

/* It equals the number of the process's first thread. */
static inline uint64_t process_number(const struct profile_task *task)
{
	return host_wide_id(task->host, task->pid_reuses, task->pid);
}

static inline bool is_same_thread(const struct profile_task *a, const struct profile_task *b)
{
	return thread_number(a) == thread_number(b);
}

static inline const struct level *location_real_level(const struct location *location)
{
	return &location->levels[location->level_count - 1];
}

/* The functions that are inlined at its jump have their own mark. */
static inline bool level_is_tail_call(const struct location *location, const struct level *level)
{
	return location->is_tail_call && level == location_real_level(location);
}
