/* The words for an explanation, which the text, the Markdown and the pages share. */
#pragma once

#include "base/buffer.h"
#include "base/notes.h"
#include "model/compare/explanation.h"

/* How the weights of an alignment are written: all in one unit, so that they line up. */
struct weight_unit {
	const char *base; /* For programs, which get the weights unscaled: "nanoseconds"... */
	const char *suffix;
	double size;
	int decimals;
};

struct weight_text {
	char text[48];
};

struct weight_unit weight_unit_of(const struct alignment *alignment);
struct weight_text weight_format(struct weight_unit unit, double weight);
/* With a sign. */
struct weight_text weight_format_change(struct weight_unit unit, double change);

/* One word, for programs. */
const char *change_kind_name(enum change_kind kind);

/* Adds a name from a recording, escaped as the output needs. */
typedef void name_writer(struct buffer *out, const char *name);

/* What follows the function's name: ", in its calls of hash", or ", which is new". */
void finding_add_cause(struct buffer *out, const struct finding *finding, name_writer *add_name);
/* "main > run > parse". Of a long path, it has the innermost callers that fit. It is not escaped.
 */
void finding_add_path(struct buffer *out, const struct finding *finding, size_t width);
/* Its percentage of the total's change. False if the total has no change to take a part of. */
bool finding_part(const struct explanation *explanation, const struct finding *finding,
		  double *percent);

/* "412.3 ms -> 823.1 ms, +410.8 ms, +99.6% (beyond the noise of 2.1%)" */
void explanation_add_total(struct buffer *out, const struct explanation *explanation);
/* The event, and each side with its number of runs. */
void explanation_add_subject(struct buffer *out, const struct explanation *explanation,
			     name_writer *add_name);
/* What to say instead of findings, when there are none. */
const char *explanation_silence(const struct explanation *explanation);

/* Adds whole sentences on how far the findings can be trusted. They hold no names. */
void explanation_add_caveats(const struct explanation *explanation, struct notes *caveats);
/* Warns if the sides have few functions in common. */
void alignment_note_mismatch(const struct alignment *alignment, struct notes *notes);
