/* The annotation: moving through functions' pages, along their jumps and calls. */
#pragma once

#include "tui/code_page.h"

/* Set the first three, and zero the rest. */
struct code_view {
	struct screen *screen;
	struct annotator *annotator;
	struct code_settings settings;

	struct table pages; /* By symbol. */
	VECTOR(struct visit) trail;
	char *sought;
};

/* Makes a function's page ready. This needs no screen yet. */
bool code_view_load(struct code_view *view, struct binary *binary, const struct symbol *symbol,
		    struct error *err);
/*
 * Shows a function until the user leaves it, and gives the key that did; or says why it cannot.
 * Starts at the hottest instruction, or at address if it has no samples.
 */
int code_view_show(struct code_view *view, struct binary *binary, const struct symbol *symbol,
		   uint64_t address);
void code_view_show_symbol(struct code_view *view, const struct profile_symbol *symbol,
			   uint64_t address);
/* The real function at a location. */
void code_view_show_location(struct code_view *view, const struct location *location);
/* Forgets the pages, which have the costs of the annotator before. */
void code_view_set_annotator(struct code_view *view, struct annotator *annotator);
void code_view_free(struct code_view *view);
