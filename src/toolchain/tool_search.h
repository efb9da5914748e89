/* Finding the binutils of a target. */
#pragma once

#include "arch/arch.h"
#include "base/vector.h"

struct tool_list {
	VECTOR(char *) paths;
};

/*
 * The installed programs that may serve as name ("objdump"), best first: $CROSS_COMPILE's, those
 * of the architecture's triplets, the host's, then llvm's from the newest version down. The host's
 * may not know the target, so try the next when one fails. arch may be NULL.
 */
struct tool_list tool_search(const char *name, const struct arch *arch);
void tool_list_free(struct tool_list *list);

/* The path of a program as a shell would find it, for the caller to free; or NULL. */
char *tool_locate(const char *program);
