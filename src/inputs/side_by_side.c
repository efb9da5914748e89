#include "inputs/side_by_side.h"

#include "base/parallel.h"

/* How far the workers may get ahead of a slow recording. Each part that waits holds memory. */
#define PARTS_PER_WORKER 2

/* One recording, from its opening until its turn to be handed over. */
struct part {
	bool is_read, ok;
	struct opened_input input;
	void *result;
	struct error err;
};

struct part_ring {
	struct input_reader *reader;
	const struct input_work *work;
	/* Of the inputs from the reader's first on, which the parts are numbered by. */
	size_t count;
	double total_size;
	struct part *parts;
	size_t size;

	pthread_mutex_t lock;
	pthread_cond_t has_room;
	size_t next_to_hand_over;
	bool is_handing_over, has_failed;
	struct error *err;
};

static const struct listed_input *input_of(const struct part_ring *ring, size_t number)
{
	return &ring->reader->list->inputs.items[ring->reader->first_index + number];
}

/* An equal share of the threads, or more for a recording that is most of the work. */
static unsigned threads_for(const struct part_ring *ring, size_t number)
{
	unsigned threads = ring->reader->options.threads;
	double by_size =
		ring->total_size > 0 ? (double)input_of(ring, number)->size / ring->total_size : 0;
	double share = MAX(by_size, 1 / (double)ring->count);

	return MAX((unsigned)(threads * share + 0.5), 1);
}

static bool work_on_part(const struct part_ring *ring, size_t number, struct part *part)
{
	struct session *session = part->input.session;

	session->options.threads = threads_for(ring, number);
	if (ring->count > 1)
		session->options.progress = NULL;
	part->result = ring->work->read(ring->work->context, session, &part->err);
	return part->result;
}

static void free_part(const struct part_ring *ring, struct part *part)
{
	if (part->result)
		ring->work->free_result(part->result);
	input_reader_drop(ring->reader, &part->input);
	part->result = NULL;
}

static void report_progress(const struct part_ring *ring, const char *activity, size_t done)
{
	const struct session_options *options = &ring->reader->options;

	if (options->progress && ring->count > 1)
		options->progress(options->progress_context, activity,
				  (double)done / (double)ring->count);
}

static bool hand_over(struct part_ring *ring, size_t number, struct part *part)
{
	struct input_reader *reader = ring->reader;
	const struct input_work *work = ring->work;
	bool keeps = part->result && work->take(work->context, part->input.session, part->result);
	bool ok = input_reader_settle(reader, reader->first_index + number, &part->input, keeps,
				      part->ok, &part->err);

	if (!ok)
		*ring->err = part->err;
	free_part(ring, part);
	report_progress(ring, "Reading recordings", number + 1);
	return ok;
}

/* With the lock held. Whoever finds the oldest part read hands over all that are, without the lock.
 */
static void hand_over_ready_parts(struct part_ring *ring)
{
	while (!ring->is_handing_over && !ring->has_failed) {
		size_t number = ring->next_to_hand_over;
		struct part *part = &ring->parts[number % ring->size];
		bool ok;

		if (!part->is_read)
			return;
		ring->is_handing_over = true;
		pthread_mutex_unlock(&ring->lock);
		ok = hand_over(ring, number, part);
		pthread_mutex_lock(&ring->lock);
		part->is_read = ring->is_handing_over = false;
		ring->has_failed = !ok;
		ring->next_to_hand_over++;
		pthread_cond_broadcast(&ring->has_room);
	}
}

/* False if the work has been given up. */
static bool wait_for_room(struct part_ring *ring, size_t number)
{
	bool has_failed;

	pthread_mutex_lock(&ring->lock);
	while (!ring->has_failed && number >= ring->next_to_hand_over + ring->size)
		pthread_cond_wait(&ring->has_room, &ring->lock);
	has_failed = ring->has_failed;
	pthread_mutex_unlock(&ring->lock);
	return !has_failed;
}

static void read_part(void *context, size_t number, unsigned worker __attribute__((unused)))
{
	struct part_ring *ring = context;
	struct input_reader *reader = ring->reader;
	struct part *part = &ring->parts[number % ring->size];

	if (!wait_for_room(ring, number))
		return;
	part->ok =
		input_reader_take(reader, reader->first_index + number, &part->input, &part->err) &&
		(!part->input.session || work_on_part(ring, number, part));
	pthread_mutex_lock(&ring->lock);
	part->is_read = true;
	hand_over_ready_parts(ring);
	pthread_mutex_unlock(&ring->lock);
}

bool input_reader_work_side_by_side(struct input_reader *reader, const struct input_work *work,
				    struct error *err)
{
	size_t count = reader->list->inputs.count - reader->first_index;
	size_t size = MIN((size_t)reader->options.threads * PARTS_PER_WORKER, count);
	AUTO_FREE struct part *parts = must_zalloc(size, sizeof(*parts));
	struct part_ring ring = { .reader = reader,
				  .work = work,
				  .count = count,
				  .parts = parts,
				  .size = size,
				  .lock = PTHREAD_MUTEX_INITIALIZER,
				  .has_room = PTHREAD_COND_INITIALIZER,
				  .err = err };

	for (size_t i = 0; i < count; i++)
		ring.total_size += (double)input_of(&ring, i)->size;
	parallel_for(reader->options.threads, count, read_part, &ring);
	report_progress(&ring, NULL, count);
	for (size_t i = 0; i < size; i++)
		free_part(&ring, &parts[i]);
	return !ring.has_failed && input_reader_check_used(reader, err);
}
