/* A program and, with -DLIBRARY, its library. Their time is spent in them and in the C library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 512
#define ROUNDS 150

unsigned board_sort(unsigned seed);

#ifdef LIBRARY
static inline unsigned scramble(unsigned number)
{
	return number * 1664525 + 1013904223;
}

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

unsigned board_sort(unsigned seed)
{
	char(*words)[16] = calloc(COUNT, sizeof(*words));

	for (int i = 0; words && i < COUNT; i++)
		snprintf(words[i], sizeof(*words), "%u", seed = scramble(seed));
	if (words)
		qsort(words, COUNT, sizeof(*words), compare);
	free(words);
	return seed;
}
#else
static __attribute__((noinline)) unsigned descend(unsigned seed, int depth)
{
	volatile unsigned kept = seed;

	for (int i = 0; i < 5000; i++)
		kept += kept >> 3;
	return (depth ? descend(seed, depth - 1) : board_sort(seed)) + kept;
}

int main(void)
{
	unsigned seed = 1;

	for (int i = 0; i < ROUNDS; i++)
		seed = descend(seed, i % 8);
	return printf("%u\n", seed) < 0;
}
#endif
