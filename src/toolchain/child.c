#include "toolchain/child.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "toolchain/spawn.h"
#include "toolchain/tool_search.h"

#define READ_SIZE ((size_t)64 << 10)
#define COMPLAINT_SIZE 300

struct child {
	char *path;
	struct spawned process;
	struct child_limits limits;
	int64_t deadline_ms;
	struct buffer output;
	size_t output_used;
	struct buffer complaint; /* The start of its standard error. */
};

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void renew_limits(struct child *child)
{
	child->deadline_ms = now_ms() + (int64_t)child->limits.seconds * 1000;
	if (child->output_used) {
		child->output.size -= child->output_used;
		memmove(child->output.data, child->output.data + child->output_used,
			child->output.size);
		child->output_used = 0;
	}
}

bool child_start(const char *const *argv, struct child_limits limits, struct child **out,
		 struct error *err)
{
	char *path = tool_locate(argv[0]);
	struct child *child;

	if (!path)
		return error_set(err, ERROR_NOT_FOUND, "cannot run %s: there is no such program",
				 argv[0]);
	child = NEW(struct child);
	child->path = path;
	child->limits = limits;
	if (!spawn_start(&child->process, path, argv)) {
		error_describe_errno(err, "cannot run %s: %m", path);
		child_free(child);
		return false;
	}
	renew_limits(child);
	*out = child;
	return true;
}

void child_free(struct child *child)
{
	if (!child)
		return;
	spawn_stop(&child->process);
	buffer_free(&child->output);
	buffer_free(&child->complaint);
	free(child->path);
	free(child);
}

static void read_stream(struct child *child, enum spawn_stream stream, struct buffer *into)
{
	ssize_t size =
		read(child->process.streams[stream], buffer_reserve(into, READ_SIZE), READ_SIZE);

	if (size > 0)
		into->size += (size_t)size;
	else if (size == 0 || errno != EINTR)
		spawn_close(&child->process, stream);
}

static bool has_ended(const struct child *child)
{
	const int *streams = child->process.streams;

	return streams[SPAWN_OUTPUT] < 0 && streams[SPAWN_ERRORS] < 0 && streams[SPAWN_LIFE] < 0;
}

/* Waits until the child prints something or ends. */
static bool read_more(struct child *child, struct error *err)
{
	const int *streams = child->process.streams;
	struct pollfd waits[] = { { .fd = streams[SPAWN_OUTPUT], .events = POLLIN },
				  { .fd = streams[SPAWN_ERRORS], .events = POLLIN },
				  { .fd = streams[SPAWN_LIFE], .events = POLLIN } };
	int64_t left_ms = child->deadline_ms - now_ms();
	int ready = left_ms > 0 ? poll(waits, ARRAY_SIZE(waits), (int)MIN(left_ms, INT32_MAX)) : 0;

	if (ready < 0 && errno != EINTR)
		return error_errno(err, "cannot wait for %s: %m", child->path);
	if (!ready)
		return error_set(err, ERROR_TOOL, "%s did not answer within %u seconds",
				 child->path, child->limits.seconds);
	if (waits[0].revents && !buffer_try_reserve(&child->output, READ_SIZE))
		return error_no_memory(err, "what %s prints", child->path);
	if (waits[0].revents)
		read_stream(child, SPAWN_OUTPUT, &child->output);
	if (waits[1].revents)
		read_stream(child, SPAWN_ERRORS, &child->complaint);
	if (waits[2].revents)
		spawn_close(&child->process, SPAWN_LIFE);
	child->complaint.size = MIN(child->complaint.size, COMPLAINT_SIZE);
	if (child->output.size > child->limits.output_size)
		return error_set(err, ERROR_TOOL, "%s printed more than %zu bytes", child->path,
				 child->limits.output_size);
	return true;
}

/*
 * A child has our limits, and can only tell in words that it met one: those of the C locale, the
 * dynamic loader, binutils or LLVM. Gives the errno that they mean, or 0.
 */
static int exhaustion_in(const char *complaint)
{
	static const struct {
		const char *words;
		int number;
	} signs[] = {
		{ "Too many open files", EMFILE },   { "Cannot allocate memory", ENOMEM },
		{ "out of memory", ENOMEM },	     { "memory exhausted", ENOMEM },
		{ "failed to map segment", ENOMEM }, { "cannot map zero-fill pages", ENOMEM },
	};

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (strcasestr(complaint, signs[i].words))
			return signs[i].number;
	}
	return 0;
}

static bool describe_end(struct child *child, int status, struct error *err)
{
	const char *complaint = buffer_string(&child->complaint);
	int length;

	complaint += strspn(complaint, "\n");
	length = (int)strcspn(complaint, "\n");
	errno = exhaustion_in(complaint);
	if (errno)
		return error_errno(err, "cannot run %s: %m (%.*s)", child->path, length, complaint);
	if (WIFSIGNALED(status))
		return error_set(err, ERROR_TOOL, "%s died (%s)%s%.*s", child->path,
				 strsignal(WTERMSIG(status)), length ? ": " : "", length,
				 complaint);
	return error_set(err, ERROR_TOOL, "%s exited with status %d%s%.*s", child->path,
			 WEXITSTATUS(status), length ? ": " : "", length, complaint);
}

void child_ask(struct child *child, const char *question)
{
	renew_limits(child);
	send(child->process.streams[SPAWN_INPUT], question, strlen(question),
	     MSG_NOSIGNAL | MSG_DONTWAIT);
}

static char *take_line(struct child *child)
{
	char *start, *end;

	if (child->output_used == child->output.size)
		return NULL;
	start = child->output.data + child->output_used;
	end = memchr(start, '\n', child->output.size - child->output_used);
	if (!end)
		return NULL;
	*end = '\0';
	child->output_used += (size_t)(end - start) + 1;
	return start;
}

bool child_read_line(struct child *child, char **line, struct error *err)
{
	while (!(*line = take_line(child))) {
		if (has_ended(child))
			return describe_end(child, spawn_stop(&child->process), err);
		if (!read_more(child, err))
			return false;
	}
	return true;
}

static bool read_to_end(struct child *child, struct error *err)
{
	int status;

	spawn_close(&child->process, SPAWN_INPUT);
	while (!has_ended(child)) {
		if (!read_more(child, err))
			return false;
	}
	status = spawn_stop(&child->process);
	return status == 0 || describe_end(child, status, err);
}

bool child_run(const char *const *argv, struct child_limits limits, struct buffer *output,
	       struct buffer *complaint, struct error *err)
{
	struct child *child;
	bool ok;

	if (!child_start(argv, limits, &child, err))
		return false;
	ok = read_to_end(child, err);
	if (ok && !buffer_try_reserve(output, child->output.size + 1))
		ok = error_no_memory(err, "what %s prints", child->path);
	if (ok)
		buffer_add(output, child->output.data, child->output.size);
	if (complaint)
		buffer_add_text(complaint, buffer_string(&child->complaint));
	child_free(child);
	return ok;
}
