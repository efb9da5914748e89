/* Memory that is handed out in pieces and freed at once. Zeroed means empty. For one thread. */
#pragma once

#include <stddef.h>

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left, block_size;
};

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
/* Adds the terminating NUL. */
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
/* Empties other. What was handed out from it lasts as long as heir. */
void arena_take_over(struct arena *heir, struct arena *other);
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
