/* The tables that the threads of a Firefox profile share. A frame there is a location's level. */
#pragma once

#include "export/json.h"
#include "model/labels.h"
#include "model/report/prefix_tree.h"

struct firefox_tables {
	const struct profile *profile;
	struct labels labels;	   /* Its functions. A label's kind is its category. */
	struct prefix_tree stacks; /* Of frames. */
	uint32_t *stack_nodes;	   /* By the profile's stack; PREFIX_ROOT until it is used. */
};

void firefox_tables_init(struct firefox_tables *tables, const struct profile *profile);
void firefox_tables_free(struct firefox_tables *tables);
/* The row in the stack table of one of the profile's stacks, which is added if need be. */
uint32_t firefox_tables_stack(struct firefox_tables *tables, uint32_t stack);
/* Writes the members "libs" and "shared". */
void firefox_tables_write(const struct firefox_tables *tables, struct json *json);
