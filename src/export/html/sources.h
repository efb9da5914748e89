/* The source lines of the web report: those of each listed function, and of all inlined into it. */
#pragma once

#include "export/html/page.h"
#include "model/listing/listing.h"
#include "model/report/prefix_tree.h"

/* A line as part of one function. Lines are sorted by all but their text, and an id is an index. */
struct html_line {
	uint32_t label;
	const struct profile_binary *binary;
	const char *file; /* NULL, with number 0, for the instructions that have no line. */
	uint32_t number;
	const char *text; /* NULL if the file was not found. */
};

/* A function whose code the page has. */
struct html_function {
	uint32_t label;
	const struct profile_binary *binary;
	const struct listing *listing;
};

struct html_sources {
	struct html_page *page;
	struct table inlined_labels; /* By name and binary. */
	VECTOR(struct html_line) lines;
	struct prefix_tree
		chains; /* Of lines: a function's, then those of the calls inlined there. */
};

/* *sources borrows the page and the listings. */
void html_sources_build(struct html_sources *sources, struct html_page *page,
			const struct html_function *functions, size_t count);
void html_sources_free(struct html_sources *sources);
uint32_t html_sources_chain(struct html_sources *sources, const struct html_function *function,
			    const struct listed_instruction *instruction);
/* It has the chains that were asked for until now. */
void html_sources_write(const struct html_sources *sources);

/* A string in which, unlike in a name, a tab is white space. NULL is null. */
void html_write_code(struct json *json, const char *code);
