#include "cli/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLDERS_HELD_OPEN 16

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
			int type __attribute__((unused)), struct FTW *place __attribute__((unused)))
{
	remove(path);
	return 0;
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
	nftw(path, remove_entry, FOLDERS_HELD_OPEN, FTW_DEPTH | FTW_PHYS);
	_exit(EXIT_SUCCESS);
}

/* Whoever waits for us should find the folder gone, so the janitors get to finish first. */
static void die_after_janitors(int number)
{
	close_range(STDOUT_FILENO, UINT_MAX, 0);
	while (wait(NULL) > 0)
		continue;
	raise(number);
}

static void catch_fatal_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
	struct sigaction action = { .sa_handler = die_after_janitors,
				    .sa_flags = SA_RESETHAND | SA_NODEFER },
			 before;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(numbers[i], &action, NULL);
	}
}

static bool start_janitor(struct scratch *scratch, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return error_errno(err, "cannot create a pipe: %m");
	scratch->janitor = fork();
	if (scratch->janitor == 0) {
		close(ends[1]);
		run_janitor(scratch->path, ends[0]);
	}
	if (scratch->janitor < 0) {
		error_describe(err, error_code_of_errno(errno), "cannot start a process: %m");
		close(ends[1]);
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
	if (ok && start_janitor(out, err)) {
		catch_fatal_signals();
	} else if (ok) {
		rmdir(out->path);
		ok = false;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ok;
}

void scratch_remove(struct scratch *scratch)
{
	if (scratch->janitor > 0) {
		close(scratch->lifeline);
		while (waitpid(scratch->janitor, NULL, 0) < 0 && errno == EINTR)
			continue;
	}
	free(scratch->path);
	*scratch = (struct scratch){ 0 };
}
