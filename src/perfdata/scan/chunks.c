#include "perfdata/scan/chunks.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

#define RESIDENT_BUDGET ((uint64_t)56 << 20)
#define SWEEP_INTERVAL ((uint64_t)24 << 20)
#define MAX_UNSPILLED ((uint64_t)256 << 20)
#define MAX_SPILLED ((uint64_t)(sizeof(void *) < 8 ? 1 : 16) << 30)
#define MAP_STEP ((size_t)2 << 20)
#define DROP_STEP ((size_t)2 << 20)
/* More would spare the replay some page faults, but is all resident. */
#define MAP_AHEAD ((size_t)4 << 20)
#define MAX_SPARES 32

static struct chunk *chunk_new(enum chunk_kind kind, const void *data, size_t size)
{
	struct chunk *chunk = NEW(struct chunk);

	*chunk = (struct chunk){ .kind = kind, .data = (uint8_t *)data, .size = size, .users = 1 };
	return chunk;
}

/* While too much of the files is waiting, their pages go now and then. They fault back in. */
static void sweep_files(struct chunk_pool *pool)
{
	if (pool->file_bytes <= RESIDENT_BUDGET || pool->touched_bytes < SWEEP_INTERVAL)
		return;
	pool->touched_bytes = 0;
	vector_for_each(file, &pool->files)
		file_drop_pages(*file);
}

struct chunk *chunk_of_file(struct chunk_pool *pool, struct bytes file, struct bytes part)
{
	struct chunk *chunk = chunk_new(CHUNK_OF_FILE, part.data, part.size);
	size_t number = pool->files.count;

	while (number && pool->files.items[number - 1].data != file.data)
		number--;
	if (!number) {
		vector_push(&pool->files, file);
		pool->mapped_offset = 0;
	}
	/* Of files that are read by turns, only the last is mapped ahead. */
	if (!number || number == pool->files.count)
		pool->read_offset = (size_t)(part.data - file.data) + part.size;
	chunk->file = file;
	pool->file_bytes += part.size;
	pool->touched_bytes += part.size;
	sweep_files(pool);
	return chunk;
}

struct chunk *chunk_new_buffer(struct chunk_pool *pool, size_t min_size)
{
	size_t size = (min_size + CHUNK_SIZE - 1) / CHUNK_SIZE * CHUNK_SIZE;
	struct chunk *chunk = pool->spares;
	void *data;

	pool->has_buffers = true;
	if (chunk && size == CHUNK_SIZE) {
		pool->buffer_bytes += size;
		pool->spares = chunk->next;
		pool->spare_count--;
		return chunk_hold(chunk);
	}
	data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (data == MAP_FAILED)
		return NULL;
	pool->buffer_bytes += size;
	return chunk_new(CHUNK_BUFFER, data, size);
}

struct chunk *chunk_new_copy(struct bytes bytes)
{
	struct chunk *chunk = chunk_new(CHUNK_COPY, must_alloc(bytes.size), bytes.size);

	memcpy(chunk->data, bytes.data, bytes.size);
	chunk->is_lent = true;
	return chunk;
}

static bool open_spill_file(struct chunk_pool *pool)
{
	const char *directory = getenv("TMPDIR");

	if (!pool->has_spill_file)
		pool->spill_fd = open(directory && *directory ? directory : "/var/tmp",
				      O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
	pool->has_spill_file = pool->spill_fd >= 0;
	return pool->has_spill_file;
}

void chunk_seal(struct chunk_pool *pool, struct chunk *chunk)
{
	off_t offset = (off_t)pool->spill_size;

	if (pool->buffer_bytes <= RESIDENT_BUDGET || chunk->users == 1 || pool->cannot_spill)
		return;
	if (!open_spill_file(pool) ||
	    pwrite(pool->spill_fd, chunk->data, chunk->size, offset) != (ssize_t)chunk->size) {
		pool->cannot_spill = true;
		return;
	}
	/* One step, with the same contents: other threads may be reading. */
	if (mmap(chunk->data, chunk->size, PROT_READ, MAP_SHARED | MAP_FIXED, pool->spill_fd,
		 offset) == MAP_FAILED)
		on_out_of_memory();
	chunk->kind = CHUNK_SPILLED;
	chunk->spill_offset = pool->spill_size;
	pool->spill_size += chunk->size;
	pool->buffer_bytes -= chunk->size;
	pool->spilled_bytes += chunk->size;
}

bool chunk_pool_has_room(const struct chunk_pool *pool)
{
	return pool->buffer_bytes + 2 * CHUNK_SIZE <= RESIDENT_BUDGET;
}

bool chunk_pool_is_full(const struct chunk_pool *pool)
{
	return pool->buffer_bytes > MAX_UNSPILLED || pool->spilled_bytes > MAX_SPILLED;
}

static void drop_file_pages(struct chunk_pool *pool, const struct chunk *chunk)
{
	size_t offset = (size_t)(chunk->data - chunk->file.data),
	       lead = MIN(offset, FAULT_AROUND_SIZE);

	drop_list_add(&pool->to_drop, bytes_slice(chunk->file, offset - lead,
						  lead + chunk->size + FAULT_AROUND_SIZE));
	/* Nobody is taking the list. */
	if (pool->to_drop.size > 4 * DROP_STEP)
		drop_list_flush(&pool->to_drop);
}

struct drop_list chunk_pool_take_to_drop(struct chunk_pool *pool)
{
	struct drop_list list = pool->to_drop;

	if (list.size < DROP_STEP)
		return (struct drop_list){ 0 };
	pool->to_drop = (struct drop_list){ 0 };
	return list;
}

struct bytes chunk_pool_take_to_map(struct chunk_pool *pool)
{
	uint64_t start = MAX(pool->mapped_offset, pool->read_offset);

	/* Past the budget, a sweep would drop the pages before they are used. */
	if (!pool->files.count || start >= pool->read_offset + MAP_AHEAD ||
	    pool->file_bytes > RESIDENT_BUDGET)
		return (struct bytes){ 0 };
	pool->mapped_offset = start + MAP_STEP;
	return bytes_slice(*vector_last(&pool->files), start, MAP_STEP);
}

static void chunk_free(struct chunk_pool *pool, struct chunk *chunk)
{
	if (chunk->kind == CHUNK_OF_FILE)
		drop_file_pages(pool, chunk);
	else if (chunk->kind == CHUNK_COPY)
		free(chunk->data);
	else
		munmap(chunk->data, chunk->size);
	if (chunk->kind == CHUNK_SPILLED)
		fallocate(pool->spill_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  (off_t)chunk->spill_offset, (off_t)chunk->size);
	free(chunk);
}

static void chunk_recycle(struct chunk_pool *pool, struct chunk *chunk)
{
	if (chunk->kind != CHUNK_BUFFER || chunk->size != CHUNK_SIZE ||
	    pool->spare_count == MAX_SPARES) {
		chunk_free(pool, chunk);
		return;
	}
	chunk->is_lent = false;
	chunk->next = pool->spares;
	pool->spares = chunk;
	pool->spare_count++;
}

void chunk_retire(struct chunk_pool *pool, struct chunk *chunk)
{
	if (chunk->kind == CHUNK_OF_FILE)
		pool->file_bytes -= chunk->size;
	else if (chunk->kind == CHUNK_BUFFER)
		pool->buffer_bytes -= chunk->size;
	else if (chunk->kind == CHUNK_SPILLED)
		pool->spilled_bytes -= chunk->size;
	if (!chunk->is_lent) {
		chunk_recycle(pool, chunk);
		return;
	}
	chunk->mark = pool->last_mark + 1;
	chunk->next = NULL;
	if (pool->oldest_retired)
		pool->newest_retired->next = chunk;
	else
		pool->oldest_retired = chunk;
	pool->newest_retired = chunk;
}

void chunk_pool_page_out(struct chunk_pool *pool, uint64_t mark)
{
	for (struct chunk *chunk = pool->oldest_retired; chunk && chunk->mark <= mark;
	     chunk = chunk->next) {
		if (chunk->kind == CHUNK_OF_FILE && chunk->mark > pool->paged_out_mark)
			drop_file_pages(pool, chunk);
	}
	pool->paged_out_mark = MAX(pool->paged_out_mark, mark);
}

void chunk_pool_release(struct chunk_pool *pool, uint64_t mark)
{
	while (pool->oldest_retired && pool->oldest_retired->mark <= mark) {
		struct chunk *chunk = pool->oldest_retired;

		pool->oldest_retired = chunk->next;
		chunk_recycle(pool, chunk);
	}
	sweep_files(pool);
}

void chunk_pool_free(struct chunk_pool *pool)
{
	chunk_pool_release(pool, UINT64_MAX);
	while (pool->spares) {
		struct chunk *chunk = pool->spares;

		pool->spares = chunk->next;
		chunk_free(pool, chunk);
	}
	if (pool->has_spill_file)
		close(pool->spill_fd);
	vector_free(&pool->to_drop.parts);
	vector_free(&pool->files);
}
