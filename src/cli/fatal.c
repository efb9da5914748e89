#include "cli/fatal.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/utf8.h"
#include "cli/progress.h"
#include "inputs/scratch.h"
#include "tui/screen.h"

/* A line of /proc/self/maps: a path after five short fields. */
#define MAPS_LINE_SIZE (PATH_MAX + 128)

static void say(const char *text)
{
	if (write(STDERR_FILENO, text, strlen(text)) < 0)
		return;
}

/* The lock is never released, so of several threads that fail together only one speaks. */
static void start_last_message(void)
{
	flockfile(stderr);
	screen_restore_terminal();
	say(isatty(STDERR_FILENO) ? ERASE_LINE "reperf: " : "reperf: ");
}

static _Noreturn void exit_now(void)
{
	scratch_abandon_all();
	_exit(EXIT_FAILURE);
}

void on_out_of_memory(void)
{
	start_last_message();
	say("out of memory; raise the limit (ulimit -v), use fewer threads with -j, or select "
	    "less with --time or --pid\n");
	exit_now();
}

void on_bug(const char *file, int line, const char *what)
{
	start_last_message();
	fprintf(stderr, "internal error at %s:%d: %s; please report it\n", file, line, what);
	abort();
}

static void die_of_signal(int number)
{
	screen_restore_terminal();
	scratch_abandon_all();
	signal(number, SIG_DFL);
	raise(number);
}

static bool read_line(int fd, char line[MAPS_LINE_SIZE])
{
	size_t length = 0;

	for (char c; read(fd, &c, sizeof(c)) > 0;) {
		if (c == '\n') {
			line[length] = '\0';
			return true;
		}
		if (length + 1 < MAPS_LINE_SIZE)
			line[length++] = c;
	}
	return false;
}

/* The kernel's list of mappings saves keeping one of our own. The result is in line, or NULL. */
static char *find_mapped_path(uintptr_t address, char line[MAPS_LINE_SIZE])
{
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);

	while (read_line(fd, line)) {
		char *rest;

		if (strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, NULL, 16))
			return strchr(line, '/');
	}
	return NULL;
}

static void report_lost_page(int number, siginfo_t *info, void *context __attribute__((unused)))
{
	char line[MAPS_LINE_SIZE], *path;

	if (info->si_code != BUS_ADRERR) {
		die_of_signal(number);
		return;
	}
	start_last_message();
	path = find_mapped_path((uintptr_t)info->si_addr, line);
	for (char *rest = path; rest && *(rest += utf8_printable_prefix(rest));)
		*rest = '?';
	say(path ?: "an input");
	say(" shrank or became unreadable while it was being read; run again once nothing writes "
	    "to it, or read a copy\n");
	exit_now();
}

void fatal_catch_signals(void)
{
	static const int numbers[] = { SIGHUP,	SIGINT, SIGQUIT, SIGTERM, SIGPIPE,
				       SIGABRT, SIGFPE, SIGSEGV, SIGXCPU };
	const struct sigaction dying = { .sa_handler = die_of_signal };
	const struct sigaction reporting = { .sa_sigaction = report_lost_page,
					     .sa_flags = SA_SIGINFO };

	/* `| head` ends us quietly, also under a parent that ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	/* Past `ulimit -f`, a write then fails and its error names the file. */
	signal(SIGXFSZ, SIG_IGN);
	sigaction(SIGBUS, &reporting, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction before;

		/* What nohup ignores or a sanitizer catches stays so. */
		if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(numbers[i], &dying, NULL);
	}
}

static void do_nothing(int number __attribute__((unused)))
{
}

static sighandler_t interrupt_handler(void)
{
	struct sigaction now;

	sigaction(SIGINT, NULL, &now);
	return now.sa_handler;
}

/* The handler is used up by the signal, which is all the note that is needed. */
void fatal_defer_interrupt(void)
{
	const struct sigaction once = { .sa_handler = do_nothing,
					.sa_flags = SA_RESETHAND | SA_RESTART };

	if (interrupt_handler() != SIG_IGN)
		sigaction(SIGINT, &once, NULL);
}

bool fatal_was_interrupted(void)
{
	return interrupt_handler() == SIG_DFL;
}
