/*
 * The memory that records lie in, in pieces that are given back one by one. A chunk is retired when
 * its last user lets go, and freed when the next mark is released.
 *
 * Putting records in order can keep any number of chunks waiting, so those past a budget leave
 * resident memory without changing their address: a file's pages are dropped, and a buffer is
 * replaced by a mapping of a temporary file.
 */
#pragma once

#include "perfdata/scan/drop_list.h"

#define CHUNK_SIZE ((size_t)1 << 20)

enum chunk_kind {
	CHUNK_OF_FILE,
	CHUNK_BUFFER,  /* What came from a pipe or a decompressor. */
	CHUNK_SPILLED, /* A buffer that was moved to the temporary file. */
	CHUNK_COPY,    /* Of one record. */
};

struct chunk {
	enum chunk_kind kind;
	uint8_t *data;
	size_t size, users;
	bool is_lent;	   /* A record in it was handed out. Without that, it waits for no mark. */
	struct bytes file; /* The whole mapping that a CHUNK_OF_FILE is part of. */
	uint64_t spill_offset;
	uint64_t mark; /* The first one taken after it was retired. */
	struct chunk *next;
};

/* Zeroed means empty. */
struct chunk_pool {
	uint64_t last_mark;
	struct chunk *oldest_retired, *newest_retired, *spares;
	size_t spare_count;
	uint64_t file_bytes, buffer_bytes, spilled_bytes; /* In chunks that have users. */
	uint64_t touched_bytes;				  /* Read since the last sweep. */
	VECTOR(struct bytes) files;
	struct drop_list to_drop;	     /* Released, and not yet taken to be dropped. */
	uint64_t read_offset, mapped_offset; /* In the last of the files. */
	uint64_t paged_out_mark;
	bool has_buffers, has_spill_file, cannot_spill;
	bool lacks_memory; /* A stream ended early for that reason. */
	int spill_fd;
	uint64_t spill_size;
};

/* Each of these has one user, the caller. A buffer is NULL if there is not the memory. */
struct chunk *chunk_of_file(struct chunk_pool *pool, struct bytes file, struct bytes part);
struct chunk *chunk_new_buffer(struct chunk_pool *pool, size_t min_size);
struct chunk *chunk_new_copy(struct bytes bytes);

/* Says that nothing more will be written to a buffer. */
void chunk_seal(struct chunk_pool *pool, struct chunk *chunk);
void chunk_retire(struct chunk_pool *pool, struct chunk *chunk);

static inline struct chunk *chunk_hold(struct chunk *chunk)
{
	chunk->users++;
	return chunk;
}

/* Accepts NULL. */
static inline void chunk_let_go(struct chunk_pool *pool, struct chunk *chunk)
{
	if (chunk && --chunk->users == 0)
		chunk_retire(pool, chunk);
}

/* Whether another buffer would stay in memory. */
bool chunk_pool_has_room(const struct chunk_pool *pool);
/* Whether no more should be read before some of what waits is handed out. */
bool chunk_pool_is_full(const struct chunk_pool *pool);
void chunk_pool_page_out(struct chunk_pool *pool, uint64_t mark);
void chunk_pool_release(struct chunk_pool *pool, uint64_t mark);
/* Parts of files for the caller to map ahead of the reading, and to drop; often empty. */
struct bytes chunk_pool_take_to_map(struct chunk_pool *pool);
struct drop_list chunk_pool_take_to_drop(struct chunk_pool *pool);
/* All chunks must have been let go. */
void chunk_pool_free(struct chunk_pool *pool);
