/* One function on the screen: its instructions, or its source by line. */
#pragma once

#include "model/listing/line_view.h"
#include "present/listing_style.h"
#include "tui/dialog.h"

/* How every function is shown. Keys change it, and it lasts from one function to the next. */
struct code_settings {
	struct listing_style style;
	bool by_line, shows_addresses, hides_jumps;
	VECTOR(size_t) events;
};

struct code_page {
	struct listing *listing;
	struct listing_widths widths;
	struct line_view lines; /* Built when first shown. */
	bool has_lines;

	/* These follow the settings: see code_page_arrange(). */
	bool by_line;
	VECTOR(const struct listing_row *) rows; /* Unless by line. */
	size_t *item_of;			 /* By instruction. */
	VECTOR(size_t) hot;			 /* The items with samples, hottest first. */
	struct scroller list;
	int shift;
};

/* The page owns the listing. */
struct code_page *code_page_new(struct listing *listing);
void code_page_free(struct code_page *page);
/* Lists the items anew. If it cannot be by line, it says why and lists the instructions. */
void code_page_arrange(struct code_page *page, const struct code_settings *settings,
		       struct screen *screen);
/* The index of the instruction at the cursor, or else of the next one. */
size_t code_page_instruction(const struct code_page *page);
/* NULL unless the cursor is on an instruction. */
const struct listed_instruction *code_page_selected(const struct code_page *page);
void code_page_add_text(const struct code_page *page, const struct code_settings *settings,
			size_t item, struct buffer *out);

void code_page_draw(struct code_page *page, const struct code_settings *settings,
		    struct screen *screen);
