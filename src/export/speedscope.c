/* speedscope's own format: a "sampled" profile for each thread, in time order. */
#include "export/format.h"
#include "export/json.h"
#include "export/threads.h"
#include "model/labels.h"
#include "present/origin.h"

struct speedscope {
	const struct export_job *job;
	const struct profile *profile;
	struct json json;
	struct labels labels;
	struct label_path path;
	VECTOR(uint64_t) weights; /* Of the thread at hand. */
};

static void write_frames(struct speedscope *scope)
{
	struct json *json = &scope->json;

	json_open(json_key(json, "shared"), '{');
	json_open(json_key(json, "frames"), '[');
	vector_for_each(label, &scope->labels.all) {
		json_open(json, '{');
		json_string(json_key(json, "name"), (*label)->name);
		/* speedscope groups and colours frames by their file. */
		json_string(json_key(json, "file"), (*label)->function->binary->path);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void write_stack(struct speedscope *scope, uint32_t stack)
{
	labels_of_stack(&scope->labels, stack, &scope->path);
	json_open(&scope->json, '[');
	vector_for_each(id, &scope->path.ids)
		json_unsigned(&scope->json, *id);
	json_close(&scope->json, ']');
}

/* A run of samples with one stack is written as one. */
static void write_samples(struct speedscope *scope, const struct thread_timeline *thread)
{
	uint32_t previous = 0;

	scope->weights.count = 0;
	json_open(json_key(&scope->json, "samples"), '[');
	vector_for_each(timed, &thread->timed_samples) {
		uint32_t stack = scope->profile->tallies.items[(*timed)->tally].stack;

		if (!scope->weights.count || stack != previous) {
			write_stack(scope, stack);
			vector_push(&scope->weights, 0);
		}
		*vector_last(&scope->weights) += scope->job->counts_samples ? 1 : (*timed)->period;
		previous = stack;
	}
	json_close(&scope->json, ']');
}

static void write_thread(struct speedscope *scope, const struct thread_timeline *thread)
{
	const struct profile_event *event = scope->job->source.event;
	bool is_time = !scope->job->counts_samples && event->counts_time;
	const struct profile_task *task = thread->task;
	AUTO_FREE char *ids = must_format("%s %d/%d", task->comm, task->pid, task->tid);
	AUTO_FREE char *whose = origin_on_host(scope->profile, task->host, ids);
	AUTO_FREE char *name = must_format("%s (%s)", whose, event->name);
	struct json *json = &scope->json;
	uint64_t total = 0;

	json_open(json, '{');
	json_string(json_key(json, "type"), "sampled");
	json_string(json_key(json, "name"), name);
	json_string(json_key(json, "unit"), is_time ? "nanoseconds" : "none");
	write_samples(scope, thread);
	json_open(json_key(json, "weights"), '[');
	vector_for_each(weight, &scope->weights) {
		json_unsigned(json, *weight);
		total += *weight;
	}
	json_close(json, ']');
	json_unsigned(json_key(json, "startValue"), 0);
	json_unsigned(json_key(json, "endValue"), total);
	json_close(json, '}');
}

static size_t busiest_thread(const struct thread_timelines *threads)
{
	size_t busiest = 0;

	for (size_t i = 1; i < threads->all.count; i++) {
		if (threads->all.items[i]->timed_samples.count >
		    threads->all.items[busiest]->timed_samples.count)
			busiest = i;
	}
	return busiest;
}

void speedscope_write(const struct export_job *job)
{
	const struct profile *profile = job->source.profile;
	struct speedscope scope = { .job = job,
				    .profile = profile,
				    .json = json_to_sink(job->sink) };
	struct thread_timelines threads = thread_timelines_split(profile, job->source.event);
	AUTO_FREE char *device = origin_device_line(profile);
	AUTO_FREE char *name = device ? must_format("%s (%s)", job->title, device) : NULL;
	struct json *json = &scope.json;

	labels_init(&scope.labels, profile, MATCH_NAME_AND_PLACE);
	json_open(json, '{');
	json_string(json_key(json, "$schema"),
		    "https://www.speedscope.app/file-format-schema.json");
	json_string(json_key(json, "exporter"), "reperf@" REPERF_VERSION);
	json_string(json_key(json, "name"), name ?: job->title);
	json_unsigned(json_key(json, "activeProfileIndex"), busiest_thread(&threads));
	write_frames(&scope);
	json_open(json_key(json, "profiles"), '[');
	vector_for_each(thread, &threads.all)
		write_thread(&scope, *thread);
	json_close(json, ']');
	json_close(json, '}');
	buffer_add_char(json->text, '\n');

	thread_timelines_free(&threads);
	labels_free(&scope.labels);
	vector_free(&scope.path.ids);
	vector_free(&scope.weights);
}
