#include "toolchain/spawn.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/strings.h"
#include "base/vector.h"

#define EXIT_CANNOT_RUN 127

struct launch {
	const char *path;
	const char *const *argv;
	VECTOR(const char *) environment;
	int far_ends[SPAWN_STREAM_COUNT];
	pid_t parent, pid;
	int fork_errno;
	sem_t forked;
};

/* Runs in the parent's memory, so it makes only system calls. */
static void __attribute__((noreturn, no_sanitize("address")))
become_program(const struct launch *launch)
{
	const char *complaint;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() == launch->parent) {
		for (int fd = SPAWN_INPUT; fd <= SPAWN_ERRORS; fd++)
			dup2(launch->far_ends[fd], fd);
		execve(launch->path, (char *const *)launch->argv,
		       (char *const *)launch->environment.items);
		complaint = errno == ENOMEM ? "out of memory\n"
					    : "it is not a program for this machine\n";
		send(STDERR_FILENO, complaint, strlen(complaint), MSG_NOSIGNAL);
	}
	_exit(EXIT_CANNOT_RUN);
}

/* fork() would copy the page tables of a whole recording; posix_spawn() has no death signal. */
static pid_t __attribute__((noinline)) fork_program(const struct launch *launch)
{
	pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)

	if (pid == 0)
		become_program(launch); // NOLINT(clang-analyzer-unix.Vfork)
	return pid;
}

static void *keep_process(void *argument)
{
	struct launch *launch = argument;
	int life = launch->far_ends[SPAWN_LIFE];
	pid_t pid = fork_program(launch);
	siginfo_t end;

	launch->pid = pid;
	launch->fork_errno = errno;
	launch->far_ends[SPAWN_LIFE] = -1;
	sem_post(&launch->forked);
	/* It is left unreaped, so that its number is still its own when it is killed. */
	while (pid > 0 && waitid(P_PID, (id_t)pid, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR)
		;
	close(life);
	return NULL;
}

static bool open_streams(struct spawned *process, struct launch *launch)
{
	for (int i = 0; i < SPAWN_STREAM_COUNT; i++)
		process->streams[i] = launch->far_ends[i] = -1;
	for (int i = 0; i < SPAWN_STREAM_COUNT; i++) {
		int ends[2];

		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
			return false;
		process->streams[i] = ends[0];
		launch->far_ends[i] = ends[1];
	}
	return true;
}

/* Gives 0 or an errno. */
static int start_keeper(struct spawned *process, struct launch *launch)
{
	int failure = pthread_create(&process->keeper, NULL, keep_process, launch);

	if (failure)
		return failure;
	while (sem_wait(&launch->forked) != 0)
		;
	if (launch->pid < 0) {
		pthread_join(process->keeper, NULL);
		return launch->fork_errno;
	}
	process->pid = launch->pid;
	return 0;
}

bool spawn_start(struct spawned *out, const char *path, const char *const *argv)
{
	struct launch launch = { .path = path, .argv = argv, .parent = getpid() };
	int failure;

	*out = (struct spawned){ 0 };
	for (char **variable = environ; *variable; variable++) {
		if (!string_starts_with(*variable, "LC_ALL="))
			vector_push(&launch.environment, *variable);
	}
	vector_push(&launch.environment, "LC_ALL=C");
	vector_push(&launch.environment, NULL);
	sem_init(&launch.forked, 0, 0);
	failure = open_streams(out, &launch) ? start_keeper(out, &launch) : errno;
	sem_destroy(&launch.forked);
	for (int i = 0; i < SPAWN_STREAM_COUNT; i++) {
		if (launch.far_ends[i] >= 0)
			close(launch.far_ends[i]);
	}
	vector_free(&launch.environment);
	errno = failure;
	return !failure;
}

void spawn_close(struct spawned *process, enum spawn_stream stream)
{
	if (process->streams[stream] >= 0)
		close(process->streams[stream]);
	process->streams[stream] = -1;
}

int spawn_stop(struct spawned *process)
{
	for (enum spawn_stream stream = 0; stream < SPAWN_STREAM_COUNT; stream++)
		spawn_close(process, stream);
	if (process->pid) {
		kill(process->pid, SIGKILL);
		pthread_join(process->keeper, NULL);
		waitpid(process->pid, &process->status, 0);
		process->pid = 0;
	}
	return process->status;
}
