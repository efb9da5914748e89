/* The pieces of perf's tables, which `report` and `diff` share. */
#pragma once

#include "model/report/histogram.h"
#include "present/key_label.h"

struct table_style {
	const char *separator; /* NULL for two spaces, also before the first column. */
	bool has_colour;
	bool is_quiet;			    /* Rows only. */
	unsigned widths[KEY_LIST_CAPACITY]; /* The user's, by position; 0 to fit. */
};

struct column {
	const struct sort_key *key;
	struct column_title title;
	size_t width;
	size_t number_width;   /* Of each event's part. */
	unsigned parts_in_use; /* Of a breakdown. */
	bool is_number;
};

/* Two decimals and a percent sign, right-aligned in width columns. */
void report_add_percent(struct buffer *text, double percent, size_t width);
/* Colours what is added between the two calls, as perf does by its percentage. */
void report_begin_heat(struct buffer *text, double percent, bool has_colour);
void report_end_heat(struct buffer *text, double percent, bool has_colour);

/* A column for a key that is not a sum, as wide as its title. */
struct column column_for_key(const struct sort_key *key);
/* Widens it for the rows of a histogram. */
void column_fit(struct column *column, const struct histogram *histogram, bool is_last);
/* Whether the filter leaves one of the keys a single value, and another key to name the rows. */
bool column_is_omitted(const struct key_list *keys, const struct profile *profile,
		       const struct sort_key *key);
/* The line that says what that value is. */
void column_add_implied(struct buffer *text, const struct profile *profile,
			const struct sort_key *key);

void table_add_separator(struct buffer *text, const struct table_style *style, bool is_first);
void table_add_titles(struct buffer *text, const struct table_style *style,
		      const struct column *columns, size_t count);
void table_add_label(struct buffer *text, const struct table_style *style,
		     const struct column *column, const char *label, bool is_last);
/* A cell that is aligned to the right, and never cut. name is raw text from files. */
void table_add_name(struct buffer *text, const struct table_style *style, const char *name,
		    size_t width);
