/* A small program with regressions to plant: build it with -D and one of the names below. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOINLINE __attribute__((noipa))
#define WORKERS 4
#ifndef ROUNDS
#define ROUNDS 600
#endif

#ifndef HASH_ROUNDS /* A dearer leaf. */
#define HASH_ROUNDS 100
#endif
#ifndef PARSE_CALLS /* A caller that calls a shared function more. */
#define PARSE_CALLS 100
#endif
#ifndef CONFIG_PARSES /* The same, two calls further up. */
#define CONFIG_PARSES 1
#endif
#ifndef LAYOUT_STEPS /* Dearer own code, in a function that also calls. */
#define LAYOUT_STEPS 10000
#endif
#ifndef FORMATS /* More calls of the C library. */
#define FORMATS 40
#endif
#ifndef DEPTH /* A deeper recursion. */
#define DEPTH 10
#endif
#ifndef FLUSH_STEPS /* One thread of many. */
#define FLUSH_STEPS 5000
#endif
#ifndef QUERY_MICROSECONDS /* A longer wait. */
#define QUERY_MICROSECONDS 0
#endif
#ifdef NO_INLINING
#define SMALL static NOINLINE
#else
#define SMALL static inline __attribute__((always_inline))
#endif

static _Thread_local volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned spin(unsigned x, unsigned steps)
{
	for (unsigned i = 0; i < steps; i++)
		x = (x ^ x >> 7) * 2654435761U + i;
	return x;
}

static NOINLINE unsigned hash(unsigned x)
{
	return spin(x, HASH_ROUNDS);
}

static NOINLINE void validate(void)
{
	for (unsigned i = 0; i < 300; i++)
		sink = hash(sink);
}

static NOINLINE void parse(void)
{
	for (unsigned i = 0; i < PARSE_CALLS; i++)
		sink = hash(sink);
#ifdef VALIDATE /* A new function. */
	validate();
	sink++;
#endif
}

static NOINLINE void load_config(void)
{
	for (unsigned i = 0; i < CONFIG_PARSES; i++)
		parse();
	sink++;
}

static NOINLINE void load_data(void)
{
	parse();
	sink++;
}

static NOINLINE void render(void)
{
	for (unsigned i = 0; i < 200; i++)
		sink = hash(sink);
}

/* Inlined, the division is by a constant, and the compiler does without it. */
SMALL unsigned long wrap(unsigned long x, unsigned long size)
{
	return x % size + x / size % size + x / size / size % size;
}

static NOINLINE void layout(void)
{
	unsigned long x = spin(hash(sink), LAYOUT_STEPS);

	for (unsigned i = 0; i < 9000; i++)
		x = wrap(x + i, 1024);
	sink = (unsigned)x;
}

static NOINLINE void log_line(void)
{
	char line[64];

	for (unsigned i = 0; i < FORMATS; i++)
		sink += (unsigned)snprintf(line, sizeof(line), "%u %x", sink, i);
}

static NOINLINE void visit(unsigned depth)
{
	if (depth) {
		visit(depth - 1);
		visit(depth - 1);
	}
	sink++;
}

#ifdef BUBBLE_SORT /* One function in place of another. */
static NOINLINE void bubble_sort(void)
{
	sink = spin(sink, 40000);
}
#define sort bubble_sort
#else
static NOINLINE void quick_sort(void)
{
	sink = spin(sink, 5000);
}
#define sort quick_sort
#endif

static NOINLINE void nap(long microseconds)
{
	nanosleep(&(struct timespec){ .tv_nsec = microseconds * 1000 }, NULL);
	sink++;
}

static NOINLINE void query_database(void)
{
	nap(QUERY_MICROSECONDS);
	sink++;
}

static NOINLINE void poll_queue(void)
{
	nap(2000);
	sink++;
}

static NOINLINE void flush_cache(void)
{
	sink = spin(sink, FLUSH_STEPS);
}

static NOINLINE void *work(void *is_flusher)
{
	for (int i = 0; i < ROUNDS; i++) {
		sink = spin(sink, 2000);
		if (is_flusher)
			flush_cache();
	}
	return NULL;
}

static NOINLINE void handle_request(int number)
{
	load_config();
	load_data();
	render();
	layout();
	log_line();
	visit(DEPTH);
	sort();
	if (QUERY_MICROSECONDS && number % 50 == 0) {
		query_database();
		poll_queue();
	}
	sink++;
}

int main(void)
{
	pthread_t threads[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		pthread_create(&threads[i], NULL, work, i ? NULL : threads);
	for (int i = 0; i < ROUNDS; i++)
		handle_request(i);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
