/* How far a profile can be trusted, and what would make it better. */
#pragma once

#include "pipeline/profile.h"

struct finding {
	const char *cause; /* One word: a stack end's name, "no-symbols", "lost-samples"... */
	const struct binary *binary; /* That it is about, or NULL. */
	uint64_t samples;	     /* That it costs; 0 for advice on the recording as a whole. */
	char *problem, *remedy;	     /* They hold names from the recording, unescaped. */
};

struct diagnosis {
	uint64_t samples;
	uint64_t unwound_stacks, whole_stacks; /* Chains walked by the recorder are in neither. */
	uint64_t stitched_stacks;
	uint64_t frames, named_frames;
	uint64_t lost_samples;
	VECTOR(struct finding) findings; /* Costliest first. */
};

/* For a profile with stacks. The result borrows its binaries. */
void diagnosis_make(const struct profile *profile, struct diagnosis *out);
void diagnosis_free(struct diagnosis *diagnosis);
