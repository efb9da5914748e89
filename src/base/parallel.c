#include "base/parallel.h"

#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/alloc.h"
#include "base/text_file.h"

struct parallel_job {
	parallel_fn *work;
	void *context;
	size_t count;
	locale_t locale; /* The caller's, which in a library is not that of the process. */
	atomic_size_t next_index;
	atomic_uint next_worker;
	size_t helper_count;
	pthread_t helpers[];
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
	struct parallel_job *job = argument;
	unsigned worker = job->next_worker++;

	uselocale(job->locale);
	for (size_t index; (index = job->next_index++) < job->count;)
		job->work(job->context, index, worker);
	return NULL;
}

static struct parallel_job *start(size_t helpers, size_t count, parallel_fn *work, void *context)
{
	struct parallel_job *job = must_zalloc(1, sizeof(*job) + helpers * sizeof(pthread_t));

	job->work = work;
	job->context = context;
	job->count = count;
	job->locale = uselocale(NULL);
	/* A thread that cannot be started leaves more for the rest. */
	while (job->helper_count < helpers &&
	       pthread_create(&job->helpers[job->helper_count], NULL, run_worker, job) == 0)
		job->helper_count++;
	return job;
}

static size_t helpers_among(size_t threads)
{
	return MIN(MAX(threads, 1), PARALLEL_MAX_THREADS) - 1;
}

struct parallel_job *parallel_start(unsigned threads, size_t count, parallel_fn *work,
				    void *context)
{
	return start(MIN(helpers_among(threads), count), count, work, context);
}

void parallel_finish(struct parallel_job *job)
{
	run_worker(job);
	while (job->helper_count)
		pthread_join(job->helpers[--job->helper_count], NULL);
	free(job);
}

void parallel_for(unsigned threads, size_t count, parallel_fn *work, void *context)
{
	parallel_finish(start(helpers_among(MIN(threads, count)), count, work, context));
}
