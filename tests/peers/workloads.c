/*
 * workloads NAME [SECONDS [THREADS]]: what perf-suite runs for `perf test -w NAME`. perf's tests
 * look for these functions by name, and the packaged perf has no symbols for its own.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MOST_THREADS 16

static _Atomic int is_over;

static __attribute__((noinline)) void noploop(void)
{
	while (!is_over)
		continue;
}

static __attribute__((noinline)) void test_loop(void)
{
	while (!is_over)
		continue;
}

static __attribute__((noinline)) void brstack(void)
{
	while (!is_over)
		continue;
}

static void *thfunc(void *unused)
{
	test_loop();
	return unused;
}

static void *end_after(void *seconds)
{
	long microseconds = (long)(*(double *)seconds * 1e6);

	nanosleep(&(struct timespec){ microseconds / 1000000, microseconds % 1000000 * 1000 },
		  NULL);
	is_over = 1;
	return NULL;
}

int main(int argc, char **argv)
{
	double seconds = argc > 2 ? strtod(argv[2], NULL) : 1;
	long threads = argc > 3 ? strtol(argv[3], NULL, 10) : 2;
	pthread_t thread;

	if (argc < 2 || threads > MOST_THREADS ||
	    pthread_create(&thread, NULL, end_after, &seconds))
		return 1;
	if (strcmp(argv[1], "noploop") == 0) {
		noploop();
	} else if (strcmp(argv[1], "brstack") == 0) {
		brstack();
	} else {
		while (--threads > 0)
			pthread_create(&thread, NULL, thfunc, NULL);
		test_loop();
	}
	return 0;
}
