#include "locate/evidence/which_file.h"

#include "image/zip.h"
#include "locate/evidence/file_times.h"
#include "locate/evidence/inode.h"
#include "locate/evidence/mapped_range.h"
#include "locate/evidence/pinned.h"
#include "locate/evidence/running.h"
#include "locate/places/android.h"
#include "locate/places/cache.h"
#include "locate/places/host.h"
#include "locate/symdir/choice.h"

struct inquiry {
	const struct sought *sought;
	struct locator *locator;
	const struct binary_identity *identity;
	struct located *found;
	char *path; /* Without " (deleted)". */
	/* Of the file that is at that path now. */
	struct stat status;
	enum inode_match match;
};

static bool is_deleted(const struct inquiry *inquiry)
{
	return !string_equals(inquiry->path, inquiry->identity->path);
}

static bool is_listed(const struct sought *sought, const struct build_id *id)
{
	vector_for_each(listed, &sought->path->listed_ids) {
		if (build_id_equals(listed, id))
			return true;
	}
	return false;
}

static bool was_there_all_along(const struct inquiry *inquiry)
{
	struct file_history *history = &inquiry->locator->history;
	int64_t seconds = history_last_second(history) - history_first_second(history);

	return inquiry->status.st_ctime + 1 < inquiry->locator->recording->modified_at - seconds;
}

/* Whether the file at the path may have been there when the recording ended, but was not mapped. */
static bool is_bystander(const struct inquiry *inquiry)
{
	return (inquiry->match == INODE_REPLACED || inquiry->match == INODE_ELSEWHERE) &&
	       inquiry->status.st_ctime <= inquiry->locator->recording->modified_at;
}

/* Then the process saw other files than we do. After a boot, all might be copies of them. */
static bool ran_in_container(const struct inquiry *inquiry)
{
	struct locator *locator = inquiry->locator;

	return is_bystander(inquiry) &&
	       host_is_in_boot(locator->recording, history_last_second(&locator->history)) &&
	       (inquiry->match == INODE_ELSEWHERE || was_there_all_along(inquiry));
}

/* It takes problem. */
static void rule_out(const struct inquiry *inquiry, char *problem)
{
	located_refuse(inquiry->found, BINARY_MISMATCHED, problem);
	inquiry->found->is_ruled_out = true;
}

/* The file stands unless it has been written over, which only a build id would then show. */
static void try_proven(const struct inquiry *inquiry, const char *path)
{
	int64_t ended_at = inquiry->locator->recording->modified_at;
	struct located *found = inquiry->found;
	struct stat status;

	if (found->image || !file_status(path, &status))
		return;
	/* A copy may bring an old time of modification with it, but not of change. */
	if (MAX(status.st_mtime, status.st_ctime) > ended_at) {
		locate_at(inquiry->sought, path, found);
		if (found->image && !inquiry->identity->build_id.size)
			found->sign = status.st_mtime > ended_at
					      ? "is newer than the recording"
					      : "has been changed since the recording";
	} else {
		locate_proven(inquiry->sought, path, found);
	}
	found->is_proven = found->image && !found->sign;
}

static void try_container(const struct inquiry *inquiry)
{
	const char *root = inquiry->identity->root;
	AUTO_FREE char *path = NULL;
	enum inode_match match;

	if (!root || inquiry->found->image || inquiry->match == INODE_SAME)
		return;
	path = must_format("%s%s", root, inquiry->path);
	match = inode_compare(&inquiry->identity->file, path);
	if (match == INODE_SAME)
		try_proven(inquiry, path);
	else if (inquiry->identity->build_id.size ||
		 (match == INODE_UNKNOWN && !is_deleted(inquiry)))
		locate_at(inquiry->sought, path, inquiry->found);
}

static void try_process(const struct inquiry *inquiry)
{
	const struct binary_identity *identity = inquiry->identity;
	AUTO_FREE char *path = NULL;

	if (inquiry->found->image || !inquiry->locator->is_local || inquiry->match == INODE_SAME)
		return;
	path = running_mapped_file(identity->pid, identity->first_address, inquiry->locator->notes);
	if (path && inode_compare(&identity->file, path) == INODE_SAME) {
		try_proven(inquiry, path);
	} else if (path && identity->build_id.size) {
		struct located probe = { 0 };

		locate_at(inquiry->sought, path, &probe);
		inquiry->found->image = probe.image;
		probe.image = NULL;
		located_free(&probe);
	}
}

static void try_symfs(const struct inquiry *inquiry, const struct sought *sought)
{
	AUTO_PATHS struct path_list list = { 0 };

	search_symfs(&list, inquiry->locator, inquiry->path);
	locate_among(sought, &list, inquiry->found);
}

static void try_stores(const struct inquiry *inquiry, const struct sought *sought,
		       struct located *found)
{
	locate_in_binary_caches(sought, found);
	locate_in_symdirs(sought, path_base_name(inquiry->path), found);
	locate_by_download(sought, found);
}

static void try_caches(const struct sought *sought, struct located *found)
{
	AUTO_PATHS struct path_list list = { 0 };

	search_caches(&list, sought->locator, &sought->identity->build_id, CACHED_ELF);
	locate_among(sought, &list, found);
}

/* Why the file at the path is certainly not the one that ran; NULL if it may be. */
static const char *proof_of_another(const struct inquiry *inquiry)
{
	if (inquiry->match == INODE_SAME)
		return NULL;
	if (is_deleted(inquiry))
		return "has taken the place of the deleted file that ran";
	if (is_bystander(inquiry) &&
	    history_has_file(&inquiry->locator->history, inquiry->path, &inquiry->status))
		return "is another file, which was mapped by the same path";
	if ((inquiry->identity->root && inquiry->match != INODE_UNKNOWN) ||
	    ran_in_container(inquiry))
		return "is not the file that ran, which was in a container or another root";
	return NULL;
}

static void try_own_path(const struct inquiry *inquiry)
{
	struct located *found = inquiry->found;
	const char *proof;

	if (found->image || inquiry->locator->roots.count)
		return;
	if (inquiry->match == INODE_SAME) {
		try_proven(inquiry, inquiry->path);
		return;
	}
	/* Another machine's path means nothing here. */
	if (host_is_foreign_to(inquiry->locator->recording)) {
		if (file_is_regular(inquiry->path))
			located_refuse(
				found, BINARY_MISSING,
				must_strdup(
					"it ran on another machine, and no build id was "
					"recorded to prove the file here (--symfs / uses it anyway)"));
		return;
	}
	proof = file_is_regular(inquiry->path) ? proof_of_another(inquiry) : NULL;
	if (proof) {
		rule_out(inquiry, must_format("%s %s", inquiry->path, proof));
		return;
	}
	locate_at(inquiry->sought, inquiry->path, found);
	if (!found->image || !inquiry->locator->is_local)
		return;
	if (inquiry->status.st_mtime > inquiry->locator->recording->modified_at)
		found->sign = "is newer than the recording";
	else if (inquiry->match == INODE_REPLACED)
		found->sign = "has been replaced since it ran";
	else if (inquiry->match == INODE_ELSEWHERE)
		found->sign = "is on another file system than the one that ran";
}

/* The table does not say which of a path's ids is whose, but the size of the code may. */
static void choose_among_listed(const struct inquiry *inquiry)
{
	struct binary_identity identity = *inquiry->identity;
	struct sought sought = *inquiry->sought;
	struct image *chosen = NULL;
	size_t fitting = 0;

	sought.identity = &identity;
	vector_for_each(id, &sought.path->listed_ids) {
		struct located probe = { 0 };

		identity.build_id = *id;
		try_caches(&sought, &probe);
		try_stores(inquiry, &sought, &probe);
		if (probe.image &&
		    mapped_range_fits(&identity.first_range, image_elf(probe.image)) &&
		    !fitting++) {
			chosen = probe.image;
			probe.image = NULL;
		}
		located_free(&probe);
	}
	if (fitting == 1) {
		inquiry->found->image = chosen;
		return;
	}
	image_close(chosen);
	if (fitting)
		rule_out(inquiry,
			 must_strdup("the recording lists several builds by this path, and "
				     "only --buildid-mmap records which of them ran where"));
}

static void locate_without_id(const struct inquiry *inquiry)
{
	struct located *found = inquiry->found;

	try_symfs(inquiry, inquiry->sought);
	try_container(inquiry);
	try_process(inquiry);
	if (!found->image && inquiry->match != INODE_SAME &&
	    inquiry->sought->path->listed_ids.count)
		choose_among_listed(inquiry);
	if (inquiry->match != INODE_SAME && !found->is_ruled_out)
		locate_in_symdirs(inquiry->sought, path_base_name(inquiry->path), found);
	try_own_path(inquiry);
	if (found->image && !found->is_proven && inquiry->sought->path->listed_ids.count &&
	    !is_listed(inquiry->sought, &image_elf(found->image)->build_id))
		found->sign = "has none of the build ids that were recorded";
}

/* Why the id in the recording's table is that of another file; NULL if it stands. */
static const char *flaw_of_id(const struct inquiry *inquiry, bool *is_later_file)
{
	const struct recorded_path *recorded = inquiry->sought->path;
	struct file_fate fate;

	if (!inquiry->identity->file.inode || inquiry->match == INODE_SAME ||
	    !(is_bystander(inquiry) || recorded->listings > 1))
		return NULL;
	fate = history_fate(&inquiry->locator->history, inquiry->identity->path,
			    &inquiry->identity->file);
	*is_later_file = fate.is_superseded;
	if (fate.is_superseded)
		return "it was replaced during the recording, and that build id is the later file's";
	if (fate.has_lost_its_process && ran_in_container(inquiry) &&
	    locate_would_accept(inquiry->sought, inquiry->path))
		return "it ran in a container that ended before the recorder, which then took that build id from this machine's file";
	return NULL;
}

/* Only the user can now say which file ran. */
static void locate_despite_id(const struct inquiry *inquiry, const char *flaw, bool is_later_file)
{
	struct binary_identity identity = *inquiry->identity;
	struct sought sought = *inquiry->sought;
	struct located *found = inquiry->found;

	identity.build_id = (struct build_id){ 0 };
	sought.identity = &identity;
	rule_out(inquiry, must_strdup(flaw));
	try_process(inquiry);
	if (found->image)
		return;
	try_symfs(inquiry, &sought);
	if (found->image && is_later_file &&
	    is_listed(&sought, &image_elf(found->image)->build_id)) {
		image_close(found->image);
		found->image = NULL;
	}
	found->is_proven = found->image;
}

static void locate_by_id(const struct inquiry *inquiry)
{
	const struct sought *sought = inquiry->sought;
	struct located *found = inquiry->found;
	bool is_later_file = false, had_problem;
	const char *flaw;

	/* The cache may have this machine's file in the place of the container's. */
	if (inquiry->identity->file.inode)
		try_container(inquiry);
	flaw = found->is_proven ? NULL : flaw_of_id(inquiry, &is_later_file);
	if (flaw) {
		located_free(found);
		locate_despite_id(inquiry, flaw, is_later_file);
		return;
	}
	try_caches(sought, found);
	try_symfs(inquiry, sought);
	had_problem = found->problem;
	locate_at(sought, inquiry->path, found);
	if (!had_problem && host_is_foreign_to(inquiry->locator->recording)) {
		free(found->problem);
		found->problem = NULL;
	}
	try_container(inquiry);
	try_process(inquiry);
	try_stores(inquiry, sought, found);
	found->is_proven |= found->image && inquiry->match == INODE_SAME;
}

/* What the archive has by this path is another file, but the user's folder may have this one. */
static void try_beyond_archive(const struct inquiry *inquiry)
{
	const char *symfs = inquiry->locator->options->second_symfs;
	AUTO_PATHS struct path_list list = { 0 };
	const char *path;

	if (symfs)
		search_root(&list, symfs, inquiry->path);
	path = path_list_first_file(&list);
	if (path)
		locate_proven(inquiry->sought, path, inquiry->found);
}

static bool follow_pin(const struct inquiry *inquiry)
{
	AUTO_FREE char *path = NULL;

	if (!pin_find(inquiry->sought, &path))
		return false;
	if (path) {
		locate_proven(inquiry->sought, path, inquiry->found);
	} else {
		rule_out(
			inquiry,
			must_strdup(
				"it was gone when the archive was made, and another file had its path"));
		try_beyond_archive(inquiry);
	}
	inquiry->found->is_proven = inquiry->found->image;
	return true;
}

/* The library's offset in this APK is what it was chosen by. */
static void try_apk(const struct inquiry *inquiry)
{
	const char *apk = inquiry->identity->apk;
	AUTO_FREE char *path =
		apk ? must_format("%s%s", apk, strstr(inquiry->path, ZIP_SEPARATOR)) : NULL;

	if (path)
		locate_at(inquiry->sought, path, inquiry->found);
}

void locate_file(const struct sought *sought, struct located *found)
{
	AUTO_FREE char *path = identity_file_path(sought->identity);
	struct inquiry inquiry = { sought, sought->locator, sought->identity, found, .path = path };

	try_apk(&inquiry);
	if (found->image || follow_pin(&inquiry))
		return;
	/* `perf inject --jit` makes up the generation of its files, and some versions the rest. */
	if (inquiry.locator->is_local && file_status(path, &inquiry.status) &&
	    !identity_is_injected(sought->identity))
		inquiry.match = inode_compare(&sought->identity->file, path);
	(sought->identity->build_id.size ? locate_by_id : locate_without_id)(&inquiry);
	if (found->image && inquiry.match != INODE_UNKNOWN)
		weigh_times(sought, path, &inquiry.status, inquiry.match, found);
}
