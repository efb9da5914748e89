#include "base/sparse.h"

#include <stdint.h>
#include <sys/mman.h>

#include "base/alloc.h"

/* Less than this is cleared faster than it is mapped. */
#define WORTH_MAPPING ((size_t)256 << 10)

struct sparse_block {
	size_t size;
	uint64_t items[];
};

void *sparse_alloc(size_t count, size_t size)
{
	struct sparse_block *block;

	if (__builtin_mul_overflow(count, size, &size) ||
	    __builtin_add_overflow(size, sizeof(*block), &size))
		on_out_of_memory();
	block = size < WORTH_MAPPING ? must_zalloc(1, size)
				     : mmap(NULL, size, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (block == MAP_FAILED)
		on_out_of_memory();
	block->size = size;
	return block->items;
}

void sparse_free(void *items)
{
	struct sparse_block *block;

	if (!items)
		return;
	block = (struct sparse_block *)((char *)items - offsetof(struct sparse_block, items));
	if (block->size < WORTH_MAPPING)
		free(block);
	else
		munmap(block, block->size);
}
