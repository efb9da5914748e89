#include "cli/progress.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

#define BAR "##############################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define REDRAW_INTERVAL (NANOSECONDS_PER_SECOND / 10)

bool progress_start(struct progress *progress, bool output_streams)
{
	struct stat output;
	/* The other end of a pipe is often a pager. */
	bool shares_screen = output_streams &&
			     (isatty(STDOUT_FILENO) ||
			      (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode)));

	*progress = (struct progress){ .next_draw = clock_now() + NANOSECONDS_PER_SECOND };
	return isatty(STDERR_FILENO) && !shares_screen;
}

void progress_update(void *context, const char *activity, double share)
{
	struct progress *progress = context;
	uint64_t now = clock_now();

	if (!activity && progress->is_shown) {
		fputs(ERASE_LINE, stderr);
		progress->is_shown = false;
	}
	if (!activity || now < progress->next_draw)
		return;
	progress->next_draw = now + REDRAW_INTERVAL;
	progress->is_shown = true;
	if (share < 0)
		fprintf(stderr, ERASE_LINE "%s %c", activity, "|/-\\"[now / REDRAW_INTERVAL % 4]);
	else
		fprintf(stderr, ERASE_LINE "%s [%-*.*s] %3.0f%%", activity, BAR_WIDTH,
			(int)(share * BAR_WIDTH), BAR, share * 100);
}
