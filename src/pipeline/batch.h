/* A run of consecutive records on its way through the pipeline. */
#pragma once

#include <sys/uio.h>

#include "base/buffer.h"
#include "pipeline/session.h"

/* Of a sample that the waits stage has made. Zeroed for any other. */
struct wait_facts {
	const char *waker;
	enum thread_state state;
	bool has_no_time; /* It is a sum of waits, which has no place in a timeline. */
};

struct entry {
	struct record record;
	const struct task *task; /* That was running. */
	bool is_undecoded;	 /* A sample with USE_UNDECODED, or a repeat. */

	/* The rest is for samples. What replaying writes comes first, in few cache lines. */
	/* By task, binary or symbol. Nothing else is set, unless such samples are demanded. */
	bool is_filtered;
	uint32_t repeats; /* Unless 0, it is the sum of so many samples; see pipeline/repeats.h. */
	uint32_t *tally_number; /* For the consumer, shared by a sample and its repeats; or NULL. */
	struct address_view view;
	struct wait_facts wait;
	size_t depth, first_step; /* Its stack among the batch's steps; depth 0 if not wanted. */
	struct sample sample;
	struct step leaf; /* The sample's own instruction. */
	enum stack_end end;
	struct stack_judgement judgement;
	bool is_stitched;
	uint32_t parallelism; /* If demanded: the threads that were on a CPU, at least 1. */
	size_t first_branch;  /* Among the batch's branch_steps: from and to, for each branch. */
	void *prepared;	      /* For the consumer. */
};

struct batch {
	VECTOR(struct entry) entries;
	struct steps steps, branch_steps;
	struct buffer output;	      /* The piece of its text that is being formatted. */
	VECTOR(struct buffer) pieces; /* Those that are done. The stock lends them. */
	/* Its whole text, in order. A part of the output has no address until that is done. */
	VECTOR(struct iovec) parts;
	size_t listed_size; /* Of the output: how much is among the parts. */

	VECTOR(struct space *) held;
	uint64_t mark;
	double progress;
	VECTOR(struct binary *) cold_binaries; /* Whose names are not read yet. */
	struct flight *flight;		       /* Its place in the queue. */
	unsigned worker;		       /* The last to work on it. */
	bool may_have_folded_code;	       /* Known once it has been counted. */
};

enum event_use {
	USE_SAMPLES,
	USE_WITHOUT_STACKS,
	USE_UNDECODED, /* It counts as filtered, and has only its record and its task. */
	USE_NOTHING,
};

/* What is wanted of the pipeline. Work that is not asked for is not done. */
struct demand {
	unsigned record_kinds;		  /* A bit for each kind to pass on besides samples. */
	const enum event_use *event_uses; /* By event. NULL uses all samples. */
	bool stacks, branches;
	bool symbols, lines;	 /* Frames will be named: read ahead what that takes. */
	bool only_inlined_names; /* Of what lines bring, so their tables need not be read. */
	bool filtered_samples;	 /* Resolved like the others, for totals. */
	bool all_times; /* Those of other times and CPUs count as filtered, and are not dropped. */
	bool merges_unknown_frames;
	bool dimensions;   /* Samples are told apart by more than their thread and stack. */
	bool timeline;	   /* Samples that are alike are not to be added up on the way. */
	bool accepts_sums; /* A sample's repeats may come as one entry. */
	bool offers_waits; /* If the recording can time them, add their events to its own. */
	bool parallelism;
	bool judgements; /* On the chains that the recorder walked. */
};

static inline enum event_use demand_of_event(const struct demand *demand, const struct event *event)
{
	return demand->event_uses ? demand->event_uses[event->index] : USE_SAMPLES;
}

/* Replays records into an emptied batch. Returns false if the recording ends with it. */
bool batch_fill(struct batch *batch, size_t most_entries, struct session *session,
		const struct demand *demand);
/* Both are for the thread that replays. */
void batch_empty(struct batch *batch);
void batch_free(struct batch *batch);

static inline const struct step *batch_stack(const struct batch *batch, const struct entry *entry)
{
	return batch->steps.all.items + entry->first_step;
}

static inline const struct step *batch_stack_or_leaf(const struct batch *batch,
						     const struct entry *entry)
{
	return entry->depth ? batch_stack(batch, entry) : &entry->leaf;
}

/* If branches are demanded: the source and the target of one. Index 0 is the newest. */
static inline const struct step *batch_branch_ends(const struct batch *batch,
						   const struct entry *entry, size_t index)
{
	return &batch->branch_steps.all.items[entry->first_branch + 2 * index];
}

/* How many samples it stands for. */
static inline uint64_t entry_samples(const struct entry *entry)
{
	return entry->repeats ?: 1;
}

static inline void batch_list_output(struct batch *batch)
{
	if (batch->output.size > batch->listed_size)
		vector_push(&batch->parts,
			    (struct iovec){ NULL, batch->output.size - batch->listed_size });
	batch->listed_size = batch->output.size;
}

/*
 * Adds text after the output so far, without copying it. It must last as long as the pipeline. Only
 * for a consumer that has an output.
 */
static inline void batch_quote(struct batch *batch, const char *text, size_t size)
{
	batch_list_output(batch);
	vector_push(&batch->parts, (struct iovec){ (void *)text, size });
}
