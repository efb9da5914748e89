/* The words and figures of a listing, which the text and the browser show alike. */
#pragma once

#include "model/listing/listing.h"

enum cost_unit {
	COST_PERCENT,
	COST_SAMPLES,
	COST_PERIOD,
};

struct listing_style {
	struct percent_type percent_type;
	enum cost_unit unit;
	bool shows_source, shows_bytes, full_paths;
};

/* In columns, over a whole listing. */
struct listing_widths {
	unsigned offset, mnemonic, bytes;
};

/* "local period", for instance. */
const char *percent_type_name(struct percent_type type);
const char *cost_unit_title(enum cost_unit unit);
unsigned cost_unit_width(enum cost_unit unit);
struct listing_widths listing_measure(const struct listing *listing);
/* In UTF-8 or in ASCII; a space for none. */
const char *instruction_arrow_text(const struct listed_instruction *instruction, bool is_utf8);

/* All of these add text that is safe to print. */
void listing_add_figure(struct buffer *out, const struct listing *listing,
			const struct listing_style *style, size_t event, struct cost cost);
void listing_add_bytes(struct buffer *out, const struct listing *listing,
		       const struct listed_instruction *instruction, unsigned width);
/* The mnemonic and the operands, after the bytes if the style has them. */
void listing_add_brief(struct buffer *out, const struct listing *listing,
		       const struct listing_style *style, struct listing_widths widths,
		       const struct listed_instruction *instruction);
/* The binary's name or path, and which build it is if the profile has several. */
void listing_add_binary(struct buffer *out, const struct annotator *annotator,
			const struct binary *binary, bool full_path);
/* FILE:LINE */
void listing_add_place(struct buffer *out, const struct listing_style *style, const char *file,
		       uint32_t line);
/* A source row's text, or its place; and where it was inlined from. */
void listing_add_source(struct buffer *out, const struct listing_style *style,
			const struct listing_row *row);
