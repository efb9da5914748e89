#include "locate/evidence/file_times.h"

#include <fcntl.h>

#include "base/clock.h"
#include "locate/places/host.h"

/* The recording's file was last written after its last sample, so this errs towards later. */
static bool was_written_while_in_use(const struct sought *sought, const struct stat *status)
{
	const struct recording_info *recording = sought->locator->recording;
	uint64_t mapped = MAX(sought->identity->first_time, recording->first_sample_time);
	int64_t seconds_left =
		(int64_t)((recording->last_sample_time - mapped) / NANOSECONDS_PER_SECOND);

	return mapped < recording->last_sample_time && status->st_mtime <= recording->modified_at &&
	       status->st_mtime > recording->modified_at - seconds_left;
}

static int64_t time_of_birth(const char *path, const struct stat *status)
{
	struct statx more;

	return statx(AT_FDCWD, path, 0, STATX_BTIME, &more) == 0 && (more.stx_mask & STATX_BTIME)
		       ? more.stx_btime.tv_sec
		       : status->st_ctime;
}

/* The file at the path was not the mapped one, but was there for perf to take its id. */
static bool may_have_lent_its_id(const struct sought *sought, const char *path,
				 const struct stat *status)
{
	struct locator *locator = sought->locator;

	return sought->identity->build_id.size &&
	       time_of_birth(path, status) <= locator->recording->modified_at &&
	       history_fate(&locator->history, sought->identity->path, &sought->identity->file)
		       .has_lost_its_process &&
	       host_is_in_boot(locator->recording, history_last_second(&locator->history)) &&
	       locate_would_accept(sought, path);
}

void weigh_times(const struct sought *sought, const char *path, const struct stat *status,
		 enum inode_match match, struct located *found)
{
	/* A file of the user's choosing stands. */
	if (found->sign || sought->locator->options->symfs)
		return;
	if (match == INODE_SAME && was_written_while_in_use(sought, status))
		found->sign = "was written to during the recording";
	else if (match != INODE_SAME && !found->is_proven &&
		 may_have_lent_its_id(sought, path, status))
		found->sign = "is not the inode that ran, which may have been in another root";
	found->is_proven &= !found->sign;
}
