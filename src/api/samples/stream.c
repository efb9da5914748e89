/*
 * The pipeline pushes samples, and users pull them. So it runs on a thread of its own, and waits
 * whenever a few blocks lie ready: memory does not follow the size of the recordings.
 */
#include "api/call.h"
#include "api/input.h"
#include "api/samples/columns.h"
#include "api/samples/row_maker.h"
#include "base/clock.h"
#include "cli/analysis.h"

#define WAITING_BLOCKS 4
/* A job is cancelled with no more than a store, so a call that waits looks this often. */
#define CANCEL_CHECK_MILLISECONDS 50

struct reperf_samples {
	struct reperf_input *input;
	struct column_choice choice;

	/* The reading thread's, until it has ended. */
	struct reperf_job reading;
	enum reperf_code code;

	pthread_mutex_t lock;
	pthread_cond_t has_changed;
	struct row_block ready[WAITING_BLOCKS];
	size_t first_ready, ready_count;
	bool has_ended;

	/* The user's thread's. */
	pthread_t thread;
	bool is_started, has_thread;
	struct row_block block;
	size_t position; /* Of the next row, in the block. */
	VECTOR(const struct reperf_frame *) frames;
	VECTOR(const struct reperf_field *) fields;
};

static bool put_block(void *context, struct row_block block)
{
	struct reperf_samples *samples = context;
	bool is_wanted;

	pthread_mutex_lock(&samples->lock);
	while (samples->ready_count == WAITING_BLOCKS && !samples->reading.is_cancelled)
		pthread_cond_wait(&samples->has_changed, &samples->lock);
	is_wanted = !samples->reading.is_cancelled;
	if (is_wanted)
		samples->ready[(samples->first_ready + samples->ready_count++) % WAITING_BLOCKS] =
			block;
	pthread_cond_broadcast(&samples->has_changed);
	pthread_mutex_unlock(&samples->lock);
	if (!is_wanted)
		row_block_free(&block);
	return is_wanted;
}

static bool read_recording(void *request, const struct opened_input *input, struct error *err)
{
	return rows_make(input->session, request, err);
}

static bool read_recordings(struct reperf_samples *samples, struct call *call)
{
	struct row_request request = { samples->choice.needs,
				       arguments_flag(&call->args, "inline", true), samples,
				       .deliver = put_block };
	struct analysis analysis;
	bool ok = analysis_open(&analysis, &call->args, NULL, &call->notes, &call->error) &&
		  input_reader_visit(&analysis.reader, read_recording, &request, &call->error);

	rows_flush(&request);
	return analysis_close(&analysis, ok, &call->error);
}

static void *read_input(void *context)
{
	struct reperf_samples *samples = context;
	struct call call;
	bool ok = call_start(&call, &samples->reading, &reading_command, samples->input) &&
		  read_recordings(samples, &call);

	samples->code = call_finish(&call, ok);
	pthread_mutex_lock(&samples->lock);
	samples->has_ended = true;
	pthread_cond_broadcast(&samples->has_changed);
	pthread_mutex_unlock(&samples->lock);
	return NULL;
}

static void start_reading(struct reperf_samples *samples)
{
	int failure = pthread_create(&samples->thread, NULL, read_input, samples);

	samples->is_started = true;
	samples->has_thread = !failure;
	if (!failure)
		return;
	errno = failure;
	error_describe_errno(&samples->reading.error, "cannot start a thread: %m");
	samples->code = (enum reperf_code)samples->reading.error.code;
	samples->has_ended = true;
}

static void cancel_reading(struct reperf_samples *samples)
{
	pthread_mutex_lock(&samples->lock);
	samples->reading.is_cancelled = true;
	pthread_cond_broadcast(&samples->has_changed);
	pthread_mutex_unlock(&samples->lock);
}

enum reperf_code reperf_samples_open(struct reperf_job *job, const struct reperf_input *input,
				     const char *const *columns, struct reperf_samples **out)
{
	struct reperf_samples *samples = NEW(struct reperf_samples);
	struct error err;
	bool ok = !job->is_cancelled && column_choice_read(columns, &samples->choice, &err);

	samples->input = input_hold(input);
	pthread_mutex_init(&samples->lock, NULL);
	pthread_cond_init(&samples->has_changed, NULL);
	*out = ok ? samples : NULL;
	if (!ok)
		reperf_samples_free(samples);
	return job_finish(job, ok, NULL, &err);
}

void reperf_samples_free(struct reperf_samples *samples)
{
	if (!samples)
		return;
	cancel_reading(samples);
	if (samples->has_thread)
		pthread_join(samples->thread, NULL);
	for (size_t i = 0; i < samples->ready_count; i++)
		row_block_free(&samples->ready[(samples->first_ready + i) % WAITING_BLOCKS]);
	row_block_free(&samples->block);
	vector_free(&samples->frames);
	vector_free(&samples->fields);
	notes_free(&samples->reading.notes);
	column_choice_free(&samples->choice);
	reperf_input_free(samples->input);
	pthread_cond_destroy(&samples->has_changed);
	pthread_mutex_destroy(&samples->lock);
	free(samples);
}

static bool has_row(const struct reperf_samples *samples)
{
	return samples->position < samples->block.rows.size;
}

bool reperf_samples_wait(struct reperf_samples *samples, unsigned milliseconds)
{
	struct timespec deadline;
	uint64_t end;
	bool is_ready;

	if (has_row(samples))
		return true;
	if (!samples->is_started)
		start_reading(samples);
	end = clock_now() + (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
	deadline = (struct timespec){ (time_t)(end / NANOSECONDS_PER_SECOND),
				      (long)(end % NANOSECONDS_PER_SECOND) };
	pthread_mutex_lock(&samples->lock);
	while (!(is_ready = samples->ready_count || samples->has_ended) &&
	       pthread_cond_clockwait(&samples->has_changed, &samples->lock, CLOCK_MONOTONIC,
				      &deadline) == 0)
		continue;
	pthread_mutex_unlock(&samples->lock);
	return is_ready;
}

/* The wait is over, so there is a block unless the reading has ended. */
static void take_block(struct reperf_samples *samples)
{
	row_block_free(&samples->block);
	samples->position = 0;
	pthread_mutex_lock(&samples->lock);
	if (samples->ready_count) {
		samples->block = samples->ready[samples->first_ready];
		samples->first_ready = (samples->first_ready + 1) % WAITING_BLOCKS;
		samples->ready_count--;
	}
	pthread_cond_broadcast(&samples->has_changed);
	pthread_mutex_unlock(&samples->lock);
}

/* If it succeeds and there is no row, the samples are at their end. */
static enum reperf_code reach_row(struct reperf_job *job, struct reperf_samples *samples)
{
	struct reperf_job *reading = &samples->reading;
	struct error err;

	while (!job->is_cancelled && !reperf_samples_wait(samples, CANCEL_CHECK_MILLISECONDS))
		continue;
	if (job->is_cancelled)
		return job_finish(job, false, NULL, &err);
	if (!has_row(samples))
		take_block(samples);
	if (has_row(samples))
		return REPERF_OK;
	job->bad_count += reading->bad_count;
	reading->bad_count = 0;
	return job_finish(job, samples->code == REPERF_OK, &reading->notes, &reading->error);
}

static const struct reperf_sample *complete_row(struct reperf_samples *samples,
						struct stream_row *row)
{
	samples->frames.count = samples->fields.count = 0;
	for (uint32_t i = 0; i < row->step_count; i++) {
		for (uint32_t j = 0; j < row->steps[i]->count; j++)
			vector_push(&samples->frames, &row->steps[i]->frames[j]);
	}
	for (struct reperf_field *field = NULL; (field = row_next_field(row, field));)
		vector_push(&samples->fields, field);
	row->sample.frames = samples->frames.items;
	row->sample.frame_count = samples->frames.count;
	row->sample.fields = samples->fields.items;
	row->sample.field_count = samples->fields.count;
	return &row->sample;
}

enum reperf_code reperf_samples_next(struct reperf_job *job, struct reperf_samples *samples,
				     const struct reperf_sample **out)
{
	enum reperf_code code = reach_row(job, samples);
	struct stream_row *row;

	*out = NULL;
	if (code || !has_row(samples))
		return code;
	row = (struct stream_row *)(samples->block.rows.data + samples->position);
	samples->position += row->size;
	*out = complete_row(samples, row);
	return REPERF_OK;
}

void reperf_samples_schema(const struct reperf_samples *samples, struct ArrowSchema *out)
{
	column_choice_schema(&samples->choice, out);
}

enum reperf_code reperf_samples_next_batch(struct reperf_job *job, struct reperf_samples *samples,
					   struct ArrowArray *out)
{
	enum reperf_code code = reach_row(job, samples);

	*out = (struct ArrowArray){ 0 };
	if (code || !has_row(samples))
		return code;
	column_choice_batch(&samples->choice, &samples->block, samples->position, out);
	samples->position = samples->block.rows.size;
	return REPERF_OK;
}
