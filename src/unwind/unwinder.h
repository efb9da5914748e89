/* Turns a sample into frames. Each thread has its own unwinders; they share frames and rows. */
#pragma once

#include "base/stack_end.h"
#include "perfdata/sample.h"
#include "process/machine.h"
#include "unwind/frame.h"
#include "unwind/rows/row_source.h"

#define LARGEST_STACK_COPY 65528 /* In bytes; the kernel copies no more. */
/* Such a copy cannot hold more frames than this. */
#define MAX_STACK_DEPTH 16384

/* One frame of one sample. */
struct step {
	struct frame *frame;
	uint64_t address; /* In the process. */
	uint64_t sp;	  /* 0 unless it was unwound from a copy. */
};

struct steps {
	VECTOR(struct step) all;
};

/* more must not lie in steps. */
static inline void steps_append(struct steps *steps, const struct step *more, size_t count)
{
	vector_reserve(&steps->all, count);
	memcpy(steps->all.items + steps->all.count, more, count * sizeof(*more));
	steps->all.count += count;
}

struct unwind_counts {
	uint64_t rules_made, general_walks;
};

/* A caller that a thread has met, with all that its walks need: one load in place of three. */
struct recent_caller {
	const struct binary *binary;
	uint64_t offset;
	struct frame *frame;
	struct short_rule rule;
};

struct listed_caller {
	const struct binary *binary;
	uint64_t offset;
	struct frame *frame;
};

#define RECENT_CALLERS 4096

/* Zeroed at first. */
struct recent_callers {
	struct recent_caller walked[RECENT_CALLERS];
	struct listed_caller listed[RECENT_CALLERS];
};

struct unwinder {
	struct frame_table *frames;
	struct recent_callers *recent_callers; /* Borrowed. */
	struct row_source *rows;
	const struct binary_set *binaries;
	size_t max_depth;
	/* One frame stands for all addresses outside every mapping, of which there is no end. */
	bool merges_unknown_frames;
	bool judges_chains; /* Without, a judgement tells only whether a chain is at the limit. */

	struct arena kept_rows;
	struct unwind_counts counts;

	/* Of the sample at hand. */
	struct address_view view;
	uint64_t unsigned_bits;	  /* Those of a return address that are no part of a signature. */
	struct mapping recent[2]; /* Most frames are in the same mapping as the one before. */
	struct steps *out;
	size_t depth_limit; /* As a count of out's steps. */
};

/* What we make of a stack. For one that we have unwound ourselves, that is why it ends. */
struct stack_judgement {
	enum stack_end end;
	const struct binary *culprit; /* The one at fault; if NULL, that of the last frame. */
};

/* Stack copies are unwound faster together. Those of one call share no unwinder and no out. */
#define MOST_UNWIND_JOBS 32

struct unwind_job {
	struct unwinder *unwinder;
	const struct record *record;
	const struct sample *sample;
	struct steps *out;
	/* The results. */
	enum stack_end end;
	struct stack_judgement judgement;
};

/* Call it first for each sample, and with an empty view once the last one is no longer held. */
void unwinder_set_view(struct unwinder *unwinder, const struct address_view *view);
/* The frame of an address in any mode; an unknown frame if nothing is mapped there. */
struct step unwinder_step_at(struct unwinder *unwinder, enum cpu_mode mode, uint64_t address,
			     enum frame_kind kind);
/* What that would look up for the instruction that was about to run. */
void unwinder_find_key(struct unwinder *unwinder, enum cpu_mode mode, uint64_t address,
		       struct frame_key *out);
/* Appends each sample's stack, leaf first. It has one frame at least. */
void unwind_all(struct unwind_job *jobs, size_t count);
void unwinder_free(struct unwinder *unwinder);

/* The rest is for unwind/ alone. */

static inline bool mapping_holds(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start < mapping->end - mapping->start;
}

static inline bool unwinder_is_in_kernel_thread(const struct unwinder *unwinder)
{
	return !unwinder->view.user && !unwinder->view.before_exec;
}

/* Valid until the next call; NULL if there is none. */
static inline const struct mapping *unwinder_user_mapping(struct unwinder *unwinder,
							  uint64_t address)
{
	const struct mapping *found;

	if (mapping_holds(&unwinder->recent[0], address))
		return &unwinder->recent[0];
	if (mapping_holds(&unwinder->recent[1], address))
		return &unwinder->recent[1];
	found = space_find(unwinder->view.user, address);
	if (found) {
		unwinder->recent[1] = unwinder->recent[0];
		unwinder->recent[0] = *found;
	}
	return found;
}

static inline struct frame *unwinder_frame_in(struct unwinder *unwinder,
					      const struct mapping *mapping, uint64_t address,
					      enum frame_kind kind)
{
	return frame_table_get(unwinder->frames, mapping->binary,
			       address - mapping->start + mapping->offset, kind);
}

/* Each is worked out once for a frame. The row is NULL if no method knows. */
const struct unwind_row *unwinder_row(struct unwinder *unwinder, const struct arch *arch,
				      struct frame *frame);
struct short_rule unwinder_make_rule(struct unwinder *unwinder, const struct arch *arch,
				     struct frame *frame);

static inline struct short_rule unwinder_rule(struct unwinder *unwinder, const struct arch *arch,
					      struct frame *frame)
{
	struct short_rule rule = atomic_load_explicit(&frame->rule, memory_order_relaxed);

	return __builtin_expect(rule.kind != RULE_NOT_YET, 1)
		       ? rule
		       : unwinder_make_rule(unwinder, arch, frame);
}

/* For a caller that the kernel has listed. kind must be the same for all of a recording's. */
static inline struct frame *unwinder_listed_caller(struct unwinder *unwinder, struct binary *binary,
						   uint64_t offset, enum frame_kind kind)
{
	struct listed_caller *caller =
		&unwinder->recent_callers->listed[frame_hash(binary, offset) % RECENT_CALLERS];

	if (__builtin_expect(caller->offset != offset || caller->binary != binary, 0))
		*caller = (struct listed_caller){
			binary, offset, frame_table_get(unwinder->frames, binary, offset, kind)
		};
	return caller->frame;
}

/* unwinder_step_at(), with its common case inline. */
static inline struct step unwinder_chain_step(struct unwinder *unwinder, enum cpu_mode mode,
					      uint64_t address, enum frame_kind kind)
{
	const struct mapping *mapping =
		mode == CPU_MODE_USER ? unwinder_user_mapping(unwinder, address) : NULL;

	if (!mapping)
		return unwinder_step_at(unwinder, mode, address, kind);
	if (kind == FRAME_EXACT)
		return (struct step){ unwinder_frame_in(unwinder, mapping, address, kind), address,
				      0 };
	return (struct step){ unwinder_listed_caller(unwinder, mapping->binary,
						     address - mapping->start + mapping->offset,
						     kind),
			      address, 0 };
}

/* False, and nothing is added, at the depth limit. */
static inline bool unwinder_push(struct unwinder *unwinder, struct step step)
{
	if (unwinder->out->all.count >= unwinder->depth_limit)
		return false;
	vector_push(&unwinder->out->all, step);
	return true;
}

/* The architecture of the process whose registers these are; NULL if we have no table for it. */
const struct arch *unwinder_process_arch(const struct unwinder *unwinder,
					 const struct register_block *registers);
