#include "locate/places/search.h"

#include <stdarg.h>
#include <stdio.h>

#include "locate/evidence/inode.h"
#include "locate/evidence/pinned.h"
#include "locate/evidence/running.h"
#include "locate/places/cache.h"

void path_list_add(struct path_list *list, const char *format, ...)
{
	va_list arguments;
	char *path;

	va_start(arguments, format);
	if (vasprintf(&path, format, arguments) < 0)
		on_out_of_memory();
	va_end(arguments);
	vector_push(&list->paths, path);
}

void path_list_free(struct path_list *list)
{
	vector_for_each(path, &list->paths)
		free(*path);
	vector_free(&list->paths);
}

const char *path_list_first_file(const struct path_list *list)
{
	vector_for_each(path, &list->paths) {
		if (file_is_regular(*path))
			return *path;
	}
	return NULL;
}

void search_caches(struct path_list *list, const struct locator *locator, const struct build_id *id,
		   const char *member)
{
	vector_for_each(cache, &locator->caches) {
		char *path = cache_find(*cache, id, member);

		if (path)
			vector_push(&list->paths, path);
	}
}

/* /lib, /bin and /sbin are links into /usr on most targets, but not among unpacked packages. */
static void add_usr_twin(struct path_list *list, const char *root, const char *path)
{
	bool is_in_usr = string_starts_with(path, "/usr/");
	const char *rest = path + (is_in_usr ? strlen("/usr") : 0);

	if (string_starts_with(rest, "/lib") || string_starts_with(rest, "/bin/") ||
	    string_starts_with(rest, "/sbin/"))
		path_list_add(list, "%s%s%s", root, is_in_usr ? "" : "/usr", rest);
}

void search_root(struct path_list *list, const char *root, const char *path)
{
	path_list_add(list, "%s/%s", root, path + (path[0] == '/'));
	add_usr_twin(list, root, path);
	path_list_add(list, "%s/%s", root, path_base_name(path));
}

void search_symfs(struct path_list *list, const struct locator *locator, const char *path)
{
	vector_for_each(root, &locator->roots)
		search_root(list, *root, path);
}

/* A map file is named by the pid that the process has in there. */
static void search_container(struct path_list *list, const struct binary_identity *identity,
			     const char *path, struct notes *notes)
{
	int32_t pid = identity->is_jitdump ? 0 : running_inner_pid(identity->pid, notes);

	if (identity->is_jitdump)
		path_list_add(list, "%s%s", identity->root, path);
	else if (pid)
		path_list_add(list, "%s" JIT_MAP_PATH, identity->root, pid);
}

void search_runtime_file(struct path_list *list, const struct sought *sought)
{
	const struct binary_identity *identity = sought->identity;
	const struct locator *locator = sought->locator;
	AUTO_FREE char *folder = path_directory(locator->recording->path);
	AUTO_FREE char *path = identity_file_path(identity);
	char *pinned;

	if (pin_find(sought, &pinned) && pinned)
		vector_push(&list->paths, pinned);
	search_symfs(list, locator, path);
	if (identity->root)
		search_container(list, identity, path, locator->notes);
	path_list_add(list, "%s/%s", folder, path_base_name(path));
	/* Elsewhere, a file of this name belongs to another process that had the same pid. */
	if (locator->is_local && inode_compare(&identity->file, path) != INODE_ELSEWHERE)
		path_list_add(list, "%s", path);
}
