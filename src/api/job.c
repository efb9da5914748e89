#include "api/job.h"

#include "base/buffer.h"

_Static_assert((int)REPERF_THRESHOLD == (int)ERROR_THRESHOLD, "the public codes are our own");

const char *reperf_version(void)
{
	return REPERF_VERSION;
}

struct reperf_job *reperf_job_new(void)
{
	return NEW(struct reperf_job);
}

void reperf_job_free(struct reperf_job *job)
{
	if (job)
		notes_free(&job->notes);
	free(job);
}

void reperf_job_cancel(struct reperf_job *job)
{
	job->is_cancelled = true;
}

const char *reperf_job_message(const struct reperf_job *job)
{
	return job->error.message;
}

const char *reperf_job_note(const struct reperf_job *job, size_t index)
{
	return index < job->notes.lines.count ? job->notes.lines.items[index] : NULL;
}

size_t reperf_job_bad_recordings(const struct reperf_job *job)
{
	return job->bad_count;
}

static const char *printable(struct buffer *text, const char *line)
{
	text->size = 0;
	buffer_add_name(text, line);
	return buffer_string(text);
}

static void take_notes(struct reperf_job *job, struct notes *notes)
{
	AUTO_BUFFER struct buffer text = { 0 };

	pthread_mutex_lock(&notes->lock);
	vector_for_each(line, &notes->lines)
		notes_add(&job->notes, "%s", printable(&text, *line));
	pthread_mutex_unlock(&notes->lock);
}

enum reperf_code job_finish(struct reperf_job *job, bool ok, struct notes *notes, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };

	ok = (!notes || notes_check(notes, err)) && ok;
	if (!ok && job->is_cancelled) {
		error_describe(&job->error, ERROR_USAGE, "the work was cancelled");
		return REPERF_CANCELLED;
	}
	/* Once a resource has run out, what the notes blame on an input is not to be trusted. */
	if (notes && notes->has_any && (ok || !error_is_exhaustion(err)))
		take_notes(job, notes);
	if (ok)
		return REPERF_OK;
	error_describe(&job->error, err->code, "%s", printable(&text, err->message));
	return (enum reperf_code)err->code;
}
