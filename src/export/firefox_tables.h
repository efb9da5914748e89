/* The tables that the threads of a Firefox profile share. A frame there is a location's level. */
#pragma once

#include "export/json.h"
#include "model/labels.h"
#include "model/report/prefix_tree.h"

/* The category of waits follows those of the labels' kinds. */
#define IDLE_CATEGORY LABEL_KIND_COUNT

struct firefox_tables {
	const struct profile *profile;
	struct labels labels;	      /* Its functions. A label's kind is its category. */
	struct prefix_tree stacks;    /* Of frames. */
	uint32_t *stack_nodes;	      /* By the profile's stack; PREFIX_ROOT until it is used. */
	VECTOR(uint32_t) wait_labels; /* Of the frames that follow those of the locations. */
};

void firefox_tables_init(struct firefox_tables *tables, const struct profile *profile);
void firefox_tables_free(struct firefox_tables *tables);
/* The row in the stack table of one of the profile's stacks, which is added if need be. */
uint32_t firefox_tables_stack(struct firefox_tables *tables, uint32_t stack);
/* The row of the same with a last frame that names the state, and makes the stack an idle one. */
uint32_t firefox_tables_waiting_stack(struct firefox_tables *tables, uint32_t stack,
				      enum thread_state state);
/* Writes the members "libs" and "shared". */
void firefox_tables_write(const struct firefox_tables *tables, struct json *json);
