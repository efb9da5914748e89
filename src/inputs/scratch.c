#include "inputs/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLDERS_HELD_OPEN 16
/* The folder of a lifeline past these goes just after our end, instead of just before. */
#define SEARCHED_DESCRIPTORS 1024

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
			int type __attribute__((unused)), struct FTW *place __attribute__((unused)))
{
	remove(path);
	return 0;
}

void scratch_remove_folder(const char *path)
{
	nftw(path, remove_entry, FOLDERS_HELD_OPEN, FTW_DEPTH | FTW_PHYS);
}

/* It runs with every signal blocked, and in its own session to outlive a killed group. */
static void run_janitor(const char *path, int lifeline)
{
	char byte;

	setsid();
	dup2(lifeline, STDIN_FILENO);
	close(STDOUT_FILENO);
	close_range(STDERR_FILENO + 1, UINT_MAX, 0);
	while (read(STDIN_FILENO, &byte, sizeof(byte)) > 0)
		continue;
	scratch_remove_folder(path);
	_exit(EXIT_SUCCESS);
}

static bool start_janitor(struct scratch *scratch, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return error_errno(err, "cannot create a socket: %m");
	scratch->janitor = fork();
	if (scratch->janitor == 0) {
		close(ends[1]);
		run_janitor(scratch->path, ends[0]);
	}
	if (scratch->janitor < 0) {
		error_describe_errno(err, "cannot start a process: %m");
		close(ends[1]);
	} else {
		/* A signal handler has no struct scratch, but can ask the descriptor. */
		fcntl(ends[1], F_SETOWN, scratch->janitor);
	}
	close(ends[0]);
	scratch->lifeline = ends[1];
	return scratch->janitor > 0;
}

bool scratch_create(struct scratch *out, struct error *err)
{
	const char *given = getenv("TMPDIR"), *parent = given && *given ? given : P_tmpdir;
	sigset_t all, before;
	bool ok;

	*out = (struct scratch){ .path = must_format("%s/reperf-XXXXXX", parent) };
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	ok = mkdtemp(out->path) ||
	     error_errno(err, "cannot create a folder in %s: %m; set TMPDIR to another", parent);
	if (ok && !start_janitor(out, err)) {
		rmdir(out->path);
		ok = false;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ok;
}

static void wait_for(pid_t janitor)
{
	while (waitpid(janitor, NULL, 0) < 0 && errno == EINTR)
		continue;
}

void scratch_remove(struct scratch *scratch)
{
	if (scratch->janitor > 0) {
		/* Closing is not enough if a program that embeds us has forked meanwhile. */
		shutdown(scratch->lifeline, SHUT_WR);
		close(scratch->lifeline);
		wait_for(scratch->janitor);
	}
	free(scratch->path);
	*scratch = (struct scratch){ 0 };
}

void scratch_abandon_all(void)
{
	pid_t janitors[SEARCHED_DESCRIPTORS];
	size_t count = 0;

	/* The other threads run on, and must not publish what they make of the vanishing files. */
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0 });
	for (int fd = STDERR_FILENO + 1; fd < SEARCHED_DESCRIPTORS; fd++) {
		janitors[count] = fcntl(fd, F_GETOWN);
		count += janitors[count] > 0;
	}
	if (count)
		close_range(STDOUT_FILENO, UINT_MAX, 0);
	/* Only these: an objdump or addr2line may live for as long as we do. */
	while (count)
		wait_for(janitors[--count]);
}
