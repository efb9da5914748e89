#include "cli/heap.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/parallel.h"

#define FIRST_HEAP_SIZE (96 << 20)
#define THREADS_PER_HEAP 2
#define GROWTH (1 << 20)
#define SMALLEST_OWN_MAPPING (4 << 20)

void heap_prepare(void)
{
	char *start = sbrk(0);
	void *volatile first;
	struct rlimit addresses;

	/* Only the first heap gets huge pages, and two threads seldom wait for its lock. */
	mallopt(M_ARENA_MAX,
		(int)(parallel_default_threads() + THREADS_PER_HEAP - 1) / THREADS_PER_HEAP);
	/* Memory that is given back would soon be faulted in again. */
	mallopt(M_TRIM_THRESHOLD, 2 * FIRST_HEAP_SIZE);
	mallopt(M_MMAP_THRESHOLD, SMALLEST_OWN_MAPPING);
	/* Under a limit on addresses, they are left for the files. */
	if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY)
		return;
	/* The heap's first growth is made a large one. Only what is used of it takes memory. */
	mallopt(M_TOP_PAD, FIRST_HEAP_SIZE);
	first = malloc(GROWTH / 2);
	free(first);
	mallopt(M_TOP_PAD, GROWTH);
	prefer_huge_pages(start, (size_t)((char *)sbrk(0) - start));
}
