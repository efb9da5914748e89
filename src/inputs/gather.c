#include "inputs/gather.h"

#include "base/parallel.h"

/* How far the workers may get ahead of a slow recording. Each part that waits holds memory. */
#define PARTS_PER_WORKER 2

/* One recording, from its opening until its turn to be merged. */
struct part {
	bool is_read, ok;
	struct opened_input input;
	struct profile *profile;
	struct verdict verdict;
	struct error err;
};

struct gatherer {
	struct input_reader *reader;
	const struct gather_plan *plan;
	struct gathered *out;
	size_t count; /* Of the inputs from the reader's first on, which the parts are numbered by.
		       */
	double total_size;
	struct part *parts; /* A ring. */
	size_t ring_size;

	pthread_mutex_t lock;
	pthread_cond_t has_room;
	size_t next_to_merge;
	bool is_merging, has_failed;
	struct error *err;
};

static const struct listed_input *input_of(const struct gatherer *gatherer, size_t number)
{
	return &gatherer->reader->list->inputs.items[gatherer->reader->first_index + number];
}

/* An equal share of the threads, or more for a recording that is most of the work. */
static unsigned threads_for(const struct gatherer *gatherer, size_t number)
{
	unsigned threads = gatherer->reader->options.threads;
	double by_size = gatherer->total_size > 0
				 ? (double)input_of(gatherer, number)->size / gatherer->total_size
				 : 0;
	double share = MAX(by_size, 1 / (double)gatherer->count);

	return MAX((unsigned)(threads * share + 0.5), 1);
}

static bool collect_part(const struct gatherer *gatherer, size_t number, struct part *part)
{
	const struct gather_plan *plan = gatherer->plan;
	struct session *session = part->input.session;
	struct profile_options options = plan->profile;

	if (plan->prepare && !plan->prepare(plan->context, session, &options, &part->err))
		return false;
	session->options.threads = threads_for(gatherer, number);
	if (gatherer->count > 1)
		session->options.progress = NULL;
	options.checks_callers |= plan->wants_verdict;
	part->profile = profile_collect(session, &options);
	if (plan->wants_verdict)
		part->verdict = verdict_make(session, part->profile);
	return true;
}

/* Returns whether the result now borrows binaries from the part's session. */
static bool add_part(struct gatherer *gatherer, struct part *part)
{
	const struct gather_plan *plan = gatherer->plan;
	struct gathered *out = gatherer->out;

	if (out->profile) {
		profile_merge(out->profile, part->profile);
	} else {
		out->profile = part->profile;
		part->profile = NULL;
	}
	verdict_merge(&out->verdict, &part->verdict);
	if (plan->finish)
		plan->finish(plan->context, part->input.session);
	return plan->keeps_binaries &&
	       found_binaries_add(&out->binaries, out->profile, part->input.session);
}

static void free_part(const struct gatherer *gatherer, struct part *part)
{
	profile_free(part->profile);
	verdict_free(&part->verdict);
	input_reader_drop(gatherer->reader, &part->input);
	part->profile = NULL;
}

static void report_progress(const struct gatherer *gatherer, const char *activity, size_t done)
{
	const struct session_options *options = &gatherer->reader->options;

	if (options->progress && gatherer->count > 1)
		options->progress(options->progress_context, activity,
				  (double)done / (double)gatherer->count);
}

static bool merge_part(struct gatherer *gatherer, size_t number, struct part *part)
{
	struct input_reader *reader = gatherer->reader;
	bool keeps = part->profile && add_part(gatherer, part);
	bool ok = input_reader_settle(reader, reader->first_index + number, &part->input, keeps,
				      part->ok, &part->err);

	if (!ok)
		*gatherer->err = part->err;
	free_part(gatherer, part);
	report_progress(gatherer, "Reading recordings", number + 1);
	return ok;
}

/* With the lock held. Whoever finds the oldest part read merges all that are, without the lock. */
static void merge_ready_parts(struct gatherer *gatherer)
{
	while (!gatherer->is_merging && !gatherer->has_failed) {
		size_t number = gatherer->next_to_merge;
		struct part *part = &gatherer->parts[number % gatherer->ring_size];
		bool ok;

		if (!part->is_read)
			return;
		gatherer->is_merging = true;
		pthread_mutex_unlock(&gatherer->lock);
		ok = merge_part(gatherer, number, part);
		pthread_mutex_lock(&gatherer->lock);
		part->is_read = gatherer->is_merging = false;
		gatherer->has_failed = !ok;
		gatherer->next_to_merge++;
		pthread_cond_broadcast(&gatherer->has_room);
	}
}

/* False if the work has been given up. */
static bool wait_for_room(struct gatherer *gatherer, size_t number)
{
	bool has_failed;

	pthread_mutex_lock(&gatherer->lock);
	while (!gatherer->has_failed && number >= gatherer->next_to_merge + gatherer->ring_size)
		pthread_cond_wait(&gatherer->has_room, &gatherer->lock);
	has_failed = gatherer->has_failed;
	pthread_mutex_unlock(&gatherer->lock);
	return !has_failed;
}

static void read_part(void *context, size_t number, unsigned worker __attribute__((unused)))
{
	struct gatherer *gatherer = context;
	struct input_reader *reader = gatherer->reader;
	struct part *part = &gatherer->parts[number % gatherer->ring_size];

	if (!wait_for_room(gatherer, number))
		return;
	part->ok =
		input_reader_take(reader, reader->first_index + number, &part->input, &part->err) &&
		(!part->input.session || collect_part(gatherer, number, part));
	pthread_mutex_lock(&gatherer->lock);
	part->is_read = true;
	merge_ready_parts(gatherer);
	pthread_mutex_unlock(&gatherer->lock);
}

bool gather(struct input_reader *reader, const struct gather_plan *plan, struct gathered *out,
	    struct error *err)
{
	size_t count = reader->list->inputs.count - reader->first_index;
	size_t ring_size = MIN((size_t)reader->options.threads * PARTS_PER_WORKER, count);
	AUTO_FREE struct part *parts = must_zalloc(ring_size, sizeof(*parts));
	struct gatherer gatherer = { .reader = reader,
				     .plan = plan,
				     .out = out,
				     .count = count,
				     .parts = parts,
				     .ring_size = ring_size,
				     .lock = PTHREAD_MUTEX_INITIALIZER,
				     .has_room = PTHREAD_COND_INITIALIZER,
				     .err = err };

	*out = (struct gathered){ 0 };
	for (size_t i = 0; i < count; i++)
		gatherer.total_size += (double)input_of(&gatherer, i)->size;
	parallel_for(reader->options.threads, count, read_part, &gatherer);
	report_progress(&gatherer, NULL, count);
	for (size_t i = 0; i < ring_size; i++)
		free_part(&gatherer, &parts[i]);
	if (gatherer.has_failed || !input_reader_check_used(reader, err))
		return false;
	profile_end_merging(out->profile);
	out->profile->name = profile_string(out->profile, reader->list->name);
	return true;
}

void gathered_free(struct gathered *gathered)
{
	verdict_free(&gathered->verdict);
	found_binaries_free(&gathered->binaries);
	profile_free(gathered->profile);
	gathered->profile = NULL;
}
