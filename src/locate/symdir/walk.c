#include "locate/symdir/walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/parallel.h"

struct walked_folder {
	char *path;
	struct path_list files, folders, linked_folders;
};

struct tree_walker {
	const char *root, *real_root;
	struct notes *notes;
	VECTOR(struct walked_folder) level; /* The folders that are being listed. */
	struct path_list linked_folders;    /* Those that wait until all others are done. */
	struct table seen;
};

/* A copy of a target's root has links such as /var/run -> /run, which mean its own folders. */
static bool is_link_within_root(const struct tree_walker *walker, const char *path)
{
	char target[PATH_MAX] = "";
	AUTO_FREE char *inside = NULL;

	if (readlink(path, target, sizeof(target) - 1) < 0 || target[0] != '/')
		return false;
	inside = must_format("%s%s", walker->root, target);
	return access(inside, F_OK) == 0;
}

static bool leads_above_root(const struct tree_walker *walker, const char *path)
{
	AUTO_FREE char *target = realpath(path, NULL);

	return !target || !target[1] ||
	       (string_starts_with(walker->real_root, target) &&
		walker->real_root[strlen(target)] == '/');
}

static void sort_out(const struct tree_walker *walker, struct walked_folder *folder,
		     const struct dirent *entry)
{
	AUTO_FREE char *path = must_format("%s/%s", folder->path, entry->d_name);
	unsigned type = entry->d_type;
	struct stat status;
	bool is_link;

	if (type == DT_UNKNOWN && lstat(path, &status) == 0)
		type = IFTODT(status.st_mode);
	is_link = type == DT_LNK;
	if (is_link && stat(path, &status) == 0)
		type = IFTODT(status.st_mode);
	if (type == DT_REG)
		path_list_add(&folder->files, "%s", path);
	else if (type == DT_DIR && !is_link)
		path_list_add(&folder->folders, "%s", path);
	else if (type == DT_DIR && !leads_above_root(walker, path) &&
		 !is_link_within_root(walker, path))
		path_list_add(&folder->linked_folders, "%s", path);
}

/* Reading one of the kernel's files may block, or change something. */
static bool is_kernels_own(DIR *listing)
{
	struct statfs system;

	return fstatfs(dirfd(listing), &system) == 0 &&
	       (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void list_folder(void *context, size_t index, unsigned worker __attribute__((unused)))
{
	const struct tree_walker *walker = context;
	struct walked_folder *folder = &walker->level.items[index];
	DIR *listing = opendir(folder->path);
	struct error err;

	if (!listing) {
		error_describe_errno(&err, "cannot list %s: %m", folder->path);
		notes_keep_exhaustion(walker->notes, &err);
		return;
	}
	for (struct dirent *entry = is_kernels_own(listing) ? NULL : readdir(listing); entry;
	     entry = readdir(listing)) {
		if (!string_equals(entry->d_name, ".") && !string_equals(entry->d_name, ".."))
			sort_out(walker, folder, entry);
	}
	closedir(listing);
	vector_sort(&folder->files.paths, compare_paths);
	vector_sort(&folder->folders.paths, compare_paths);
	vector_sort(&folder->linked_folders.paths, compare_paths);
}

static void move_paths(struct path_list *to, struct path_list *from)
{
	vector_for_each(path, &from->paths)
		vector_push(&to->paths, *path);
	vector_free(&from->paths);
}

/* The next level is those of the folders that are new. It empties the list. */
static void start_level(struct tree_walker *walker, struct path_list *folders)
{
	walker->level.count = 0;
	vector_for_each(path, &folders->paths) {
		struct stat status = { 0 };
		bool exists = stat(*path, &status) == 0;
		uint64_t key = hash_combine(status.st_dev, status.st_ino);

		if (!exists || table_get(&walker->seen, key))
			continue;
		table_put(&walker->seen, key, walker);
		vector_add(&walker->level)->path = must_strdup(*path);
	}
	path_list_free(folders);
}

void tree_walk(const char *root, unsigned threads, struct notes *notes, struct path_list *files)
{
	AUTO_FREE char *real_root = realpath(root, NULL);
	struct tree_walker walker = { .root = root, .real_root = real_root, .notes = notes };
	struct path_list next = { 0 };
	size_t length = strlen(root);

	if (!real_root)
		return;
	while (length > 1 && root[length - 1] == '/')
		length--;
	path_list_add(file_is_regular(root) ? files : &next, "%.*s", (int)length, root);
	while (next.paths.count || walker.linked_folders.paths.count) {
		start_level(&walker, next.paths.count ? &next : &walker.linked_folders);
		parallel_for(threads, walker.level.count, list_folder, &walker);
		vector_for_each(folder, &walker.level) {
			move_paths(files, &folder->files);
			move_paths(&next, &folder->folders);
			move_paths(&walker.linked_folders, &folder->linked_folders);
			free(folder->path);
		}
	}
	vector_free(&walker.level);
	table_free(&walker.seen);
}
