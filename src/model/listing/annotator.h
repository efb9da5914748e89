/*
 * A profile's samples by function and address, and the tools that turn a function into a listing.
 * Any thread may ask. Every answer lasts until annotator_free().
 */
#pragma once

#include "model/blocks.h"
#include "model/listing/landmarks.h"
#include "pipeline/found_binaries.h"
#include "pipeline/source_files.h"
#include "toolchain/objdump.h"

struct annotator_options {
	struct objdump_options objdump;
	struct source_search sources;
	bool skips_lines;     /* Read no debug data. */
	bool hides_inlined;   /* Its code counts as the line that calls it. */
	bool charges_callers; /* A call costs all the time until it returns. It needs stacks. */
	unsigned threads;
	struct notes *notes;
};

struct cost {
	uint64_t samples, period;
};

static inline void cost_add(struct cost *sum, struct cost more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

/* One build of a real function that samples hit or pass through. */
struct sampled_function {
	const struct function *function;
	/* Where its code is. The symbol is the binary's own, or a copy of the profile's. */
	struct binary *binary;
	const struct symbol *symbol;
	struct cost *costs; /* By event. */
	double share;	    /* Its largest share of any event; 0 if it only calls. */
	VECTOR(const struct tally *) own;
	VECTOR(const struct tally *) calling; /* Filled by annotator_find_calls(). */
	const struct tally *last_charged;     /* With charges_callers. */
};

struct annotator {
	const struct profile *profile;
	const struct found_binaries *binaries;
	struct annotator_options options;
	size_t event_count;
	struct cost *totals;			   /* By event. */
	VECTOR(struct sampled_function *) hottest; /* Those with samples of their own. */

	/* The rest is for model/ alone. */
	struct objdump *objdump;
	struct table sources;		    /* By symfs. */
	struct table origins;		    /* By binary. */
	struct table landmarks;		    /* By binary. */
	struct sampled_function *functions; /* By the id of the profile's symbol. */
	struct table by_symbol;
	struct block_table blocks;
	struct once finding_calls;
	struct arena arena;
};

/* The caller owns the result. It borrows profile, binaries and the options' strings. */
struct annotator *annotator_new(const struct profile *profile,
				const struct found_binaries *binaries,
				const struct annotator_options *options);
void annotator_free(struct annotator *annotator); /* Accepts NULL. */

static inline const struct sampled_function *annotator_symbol(const struct annotator *annotator,
							      const struct profile_symbol *symbol)
{
	return &annotator->functions[symbol->id];
}

/* NULL if the profile does not have it. */
const struct sampled_function *annotator_function(const struct annotator *annotator,
						  const struct binary *binary,
						  const struct symbol *symbol);
/* For both, binary is one of those found for the profile. */
struct source_files *annotator_sources(const struct annotator *annotator,
				       const struct binary *binary);
struct landmarks *annotator_landmarks(const struct annotator *annotator,
				      const struct binary *binary);
/* If the profile has several builds of this name, the first recording with this one; else NULL. */
const struct profile_recording *annotator_origin(const struct annotator *annotator,
						 const struct binary *binary);
void annotator_find_calls(struct annotator *annotator);
