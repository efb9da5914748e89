/*
 * Parts of mapped files whose pages are to leave memory. Every drop interrupts all threads, so
 * parts wait here until they can go in a few large ones.
 */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

/* Zeroed means empty. */
struct drop_list {
	VECTOR(struct bytes) parts;
	size_t size;
};

void drop_list_add(struct drop_list *list, struct bytes part);
/* Drops the pages, and empties the list. */
void drop_list_flush(struct drop_list *list);
