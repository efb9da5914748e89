#include "base/arena.h"

#include <stdint.h>
#include <string.h>

#include "base/alloc.h"

#define FIRST_BLOCK_SIZE ((size_t)2 << 10)
#define LARGEST_BLOCK_SIZE ((size_t)512 << 10)

struct arena_block {
	struct arena_block *older;
	uint64_t data[];
};

static void add_block(struct arena *arena, size_t needed)
{
	struct arena_block *block;

	arena->block_size = MIN(MAX(arena->block_size * 4, FIRST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);
	arena->left = MAX(arena->block_size, needed);
	block = must_zalloc(1, sizeof(*block) + arena->left);
	block->older = arena->blocks;
	arena->blocks = block;
	arena->next = (char *)block->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	void *piece;

	size = (size + 7) & ~(size_t)7;
	if (size > arena->left || !arena->next)
		add_block(arena, size);
	piece = arena->next;
	arena->next += size;
	arena->left -= size;
	return piece;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1);

	return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

void arena_take_over(struct arena *heir, struct arena *other)
{
	struct arena_block **end = &other->blocks;

	while (*end)
		end = &(*end)->older;
	*end = heir->blocks;
	heir->blocks = other->blocks;
	*other = (struct arena){ 0 };
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *older = arena->blocks->older;

		free(arena->blocks);
		arena->blocks = older;
	}
	*arena = (struct arena){ 0 };
}
