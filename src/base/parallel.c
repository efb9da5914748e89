#include "base/parallel.h"

#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/text_file.h"

struct job {
	parallel_fn *work;
	void *context;
	size_t count;
	locale_t locale; /* The caller's, which in a library is not that of the process. */
	atomic_size_t next_index;
	atomic_uint next_worker;
};

static unsigned long cgroup_cpu_quota(void)
{
	unsigned long quota, period;
	struct text_file file;
	struct error ignored;
	char *rest;

	if (!text_file_read("/sys/fs/cgroup/cpu.max", &file, &ignored))
		return PARALLEL_MAX_THREADS;
	quota = strtoul(file.content.data, &rest, 10);
	period = strtoul(rest, NULL, 10);
	text_file_free(&file);
	return quota && period ? (quota + period - 1) / period : PARALLEL_MAX_THREADS;
}

unsigned parallel_default_threads(void)
{
	unsigned long allowed = MIN(cgroup_cpu_quota(), PARALLEL_MAX_THREADS);
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0)
		allowed = MIN(allowed, (unsigned long)CPU_COUNT(&cpus));
	return (unsigned)allowed;
}

static void *run_worker(void *argument)
{
	struct job *job = argument;
	unsigned worker = job->next_worker++;

	uselocale(job->locale);
	for (size_t index; (index = job->next_index++) < job->count;)
		job->work(job->context, index, worker);
	return NULL;
}

void parallel_for(unsigned threads, size_t count, parallel_fn *work, void *context)
{
	struct job job = {
		.work = work, .context = context, .count = count, .locale = uselocale(NULL)
	};
	pthread_t others[PARALLEL_MAX_THREADS];
	size_t wanted = MIN(MIN(threads, count), PARALLEL_MAX_THREADS), started = 0;

	/* A thread that cannot be started leaves more for the rest. */
	while (started + 1 < wanted &&
	       pthread_create(&others[started], NULL, run_worker, &job) == 0)
		started++;
	run_worker(&job);
	while (started)
		pthread_join(others[--started], NULL);
}
