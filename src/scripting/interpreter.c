#include "scripting/interpreter.h"

#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/strings.h"
#include "base/vector.h"
#include "scripting/pickle.h"

#define PYTHON "python3"
#define CODE_QUESTION "code "
#define LINE_PIECE 4096
/* Room for a few batches, so that neither process waits for the other's every step. */
#define SOCKET_ROOM (1 << 20)

/* Reads the modules from the socket, and starts the driver. No file of the folder is imported. */
#define BOOTSTRAP \
	"import sys\n" \
	"sys.version_info >= (3, 8) or sys.exit('reperf: scripts need Python 3.8 or later')\n" \
	"sys.path[:] = filter(None, sys.path)\n" \
	"import pickle\n" \
	"samples = open(int(sys.argv[1]), 'rb', 1 << 16)\n" \
	"sources = pickle.load(samples)\n" \
	"exec(compile(sources.pop('driver'), '<reperf>', 'exec'))\n" \
	"main(samples, sources)\n"

/* The files of python/, which the build turns into strings. */
extern const char python_driver[], python_db_export[], python_core[], python_eventclass[],
	python_util[], python_perf_trace_context[];

enum channel {
	CHANNEL_SAMPLES,
	CHANNEL_TALK,
	CHANNEL_COUNT,
};

struct python_process {
	const char *script;
	pid_t pid;
	int sockets[CHANNEL_COUNT];
	bool has_ended;
	struct buffer message, line;
};

static void close_all(const int *descriptors)
{
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		if (descriptors[i] >= 0)
			close(descriptors[i]);
	}
}

static bool open_sockets(int *own_ends, int *far_ends)
{
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		int ends[2];

		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
			return false;
		setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &(int){ SOCKET_ROOM }, sizeof(int));
		own_ends[i] = ends[0];
		far_ends[i] = ends[1];
	}
	return true;
}

/* Sets errno on failure. */
static bool spawn_python(const char *const *script_argv, const int *far_ends, pid_t *pid)
{
	AUTO_FREE char *samples = must_format("%d", far_ends[CHANNEL_SAMPLES]);
	AUTO_FREE char *talk = must_format("%d", far_ends[CHANNEL_TALK]);
	const char *start[] = { PYTHON, "-c", BOOTSTRAP, samples, talk };
	VECTOR(const char *) argv = { 0 };
	posix_spawn_file_actions_t actions;
	int failure;

	for (size_t i = 0; i < ARRAY_SIZE(start); i++)
		vector_push(&argv, start[i]);
	do
		vector_push(&argv, *script_argv);
	while (*script_argv++);
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < CHANNEL_COUNT; i++)
		posix_spawn_file_actions_adddup2(&actions, far_ends[i], far_ends[i]);
	failure = posix_spawnp(pid, PYTHON, &actions, NULL, (char *const *)argv.items, environ);
	posix_spawn_file_actions_destroy(&actions);
	vector_free(&argv);
	errno = failure;
	return !failure;
}

/* The driver writes a line at once, and then waits. False at the end. */
static bool read_line(struct python_process *interpreter)
{
	struct buffer *line = &interpreter->line;

	for (line->size = 0; !line->size || line->data[line->size - 1] != '\n';) {
		ssize_t size =
			TEMP_FAILURE_RETRY(read(interpreter->sockets[CHANNEL_TALK],
						buffer_reserve(line, LINE_PIECE), LINE_PIECE));

		if (size <= 0) {
			interpreter->has_ended = true;
			return false;
		}
		line->size += (size_t)size;
	}
	line->size--;
	return true;
}

/* False if the line at hand is no question. */
static bool answer_question(struct python_process *interpreter,
			    const struct code_answerer *answerer)
{
	const char *line = buffer_string(&interpreter->line);
	AUTO_BUFFER struct buffer answer = { 0 }, message = { 0 };
	ssize_t size = 0;

	if (!answerer || !string_starts_with(line, CODE_QUESTION))
		return false;
	answerer->answer(answerer->context, strtoull(line + strlen(CODE_QUESTION), NULL, 10),
			 &answer);
	pickle_add_value(&message, &answer);
	for (size_t sent = 0; sent < message.size && size >= 0; sent += (size_t)size)
		size = TEMP_FAILURE_RETRY(send(interpreter->sockets[CHANNEL_TALK],
					       message.data + sent, message.size - sent,
					       MSG_NOSIGNAL));
	return true;
}

/* While the driver waits for an answer it reads no samples, so its questions come first. */
static bool send_message(struct python_process *interpreter, const struct code_answerer *answerer)
{
	const struct buffer *message = &interpreter->message;
	struct pollfd waits[] = {
		[CHANNEL_SAMPLES] = { interpreter->sockets[CHANNEL_SAMPLES], .events = POLLOUT },
		[CHANNEL_TALK] = { answerer ? interpreter->sockets[CHANNEL_TALK] : -1,
				   .events = POLLIN },
	};

	for (size_t sent = 0; sent < message->size && !interpreter->has_ended;) {
		ssize_t size;

		if (poll(waits, CHANNEL_COUNT, -1) < 0)
			continue;
		if (waits[CHANNEL_TALK].revents && read_line(interpreter))
			answer_question(interpreter, answerer);
		size = send(waits[CHANNEL_SAMPLES].fd, message->data + sent, message->size - sent,
			    MSG_DONTWAIT | MSG_NOSIGNAL);
		if (size >= 0)
			sent += (size_t)size;
		else if (errno != EAGAIN && errno != EINTR)
			interpreter->has_ended = true;
	}
	return !interpreter->has_ended;
}

static void send_modules(struct python_process *interpreter)
{
	static const struct {
		const char *name, *source;
	} modules[] = {
		{ "driver", python_driver }, { "reperf_db_export", python_db_export },
		{ "Core", python_core },     { "EventClass", python_eventclass },
		{ "Util", python_util },     { "perf_trace_context", python_perf_trace_context }
	};
	AUTO_BUFFER struct buffer instructions = { 0 };
	struct pickler pickler = { .out = &instructions };

	pickle_do(&pickler, PICKLE_MARK);
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
		pickle_name(&pickler, modules[i].name);
		pickle_text(&pickler, modules[i].source, strlen(modules[i].source));
	}
	pickle_do(&pickler, PICKLE_DICT);
	pickle_add_value(&interpreter->message, &instructions);
	send_message(interpreter, NULL);
	pickler_free(&pickler);
}

bool interpreter_start(const char *const *argv, struct python_process **out, struct error *err)
{
	struct python_process started = { .script = argv[0], .sockets = { -1, -1 } };
	int far_ends[CHANNEL_COUNT] = { -1, -1 };
	bool ok = (open_sockets(started.sockets, far_ends) &&
		   spawn_python(argv, far_ends, &started.pid)) ||
		  error_errno(err, "cannot start " PYTHON " for %s: %m", argv[0]);

	close_all(far_ends);
	if (!ok) {
		close_all(started.sockets);
		return error_advise(err, "install Python 3, and have it on PATH");
	}
	*out = NEW(struct python_process);
	**out = started;
	send_modules(*out);
	return true;
}

bool interpreter_send(struct python_process *interpreter, const struct buffer *instructions,
		      const struct code_answerer *answerer)
{
	struct buffer *message = &interpreter->message;

	message->size = 0;
	pickle_add_statements(message, instructions);
	return send_message(interpreter, answerer);
}

const char *interpreter_await(struct python_process *interpreter,
			      const struct code_answerer *answerer)
{
	while (!interpreter->has_ended && read_line(interpreter)) {
		if (!answer_question(interpreter, answerer))
			return buffer_string(&interpreter->line);
	}
	return NULL;
}

static void send_end(struct python_process *interpreter)
{
	AUTO_BUFFER struct buffer instructions = { 0 };
	struct pickler pickler = { .out = &instructions };

	pickle_begin_call(&pickler, "driver.finish");
	pickle_end_call(&pickler);
	interpreter_send(interpreter, &instructions, NULL);
	pickler_free(&pickler);
}

bool interpreter_finish(struct python_process *interpreter, bool is_complete, struct error *err)
{
	const char *script = interpreter->script;
	int status = 0;

	if (is_complete)
		send_end(interpreter);
	close_all(interpreter->sockets);
	TEMP_FAILURE_RETRY(waitpid(interpreter->pid, &status, 0));
	buffer_free(&interpreter->message);
	buffer_free(&interpreter->line);
	free(interpreter);
	/* After `| head` the script ends as quietly as reperf would. */
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE)
		return error_set(err, ERROR_TOOL, "%s was ended by a signal: %s", script,
				 strsignal(WTERMSIG(status)));
	return !WIFEXITED(status) || !WEXITSTATUS(status) ||
	       error_set(err, ERROR_TOOL, "%s failed with status %d", script, WEXITSTATUS(status));
}
