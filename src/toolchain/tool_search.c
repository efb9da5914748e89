#include "toolchain/tool_search.h"

#include <dirent.h>
#include <unistd.h>

#include "base/file.h"
#include "base/strings.h"

static bool is_program(const char *path)
{
	return file_is_regular(path) && access(path, X_OK) == 0;
}

/* For strsep(); the caller frees it. */
static char *copy_search_path(void)
{
	const char *path = getenv("PATH");

	return must_strdup(path ? path : "/usr/bin:/bin");
}

char *tool_locate(const char *program)
{
	AUTO_FREE char *folders = copy_search_path();
	char *rest = folders;

	if (strchr(program, '/'))
		return is_program(program) ? must_strdup(program) : NULL;
	while (rest) {
		const char *folder = strsep(&rest, ":");
		char *path = must_format("%s/%s", *folder ? folder : ".", program);

		if (is_program(path))
			return path;
		free(path);
	}
	return NULL;
}

static void add_if_installed(struct tool_list *list, const char *prefix, const char *separator,
			     const char *name)
{
	AUTO_FREE char *program = must_format("%s%s%s", prefix, separator, name);
	AUTO_FREE char *path = tool_locate(program);

	if (!path)
		return;
	vector_for_each(known, &list->paths) {
		if (string_equals(*known, path))
			return;
	}
	vector_push(&list->paths, must_strdup(path));
}

/* Adds what follows the prefix in each name of the folder where that is a number. */
static void list_versions(const char *folder, const char *prefix, struct tool_list *versions)
{
	DIR *directory = opendir(folder);
	const struct dirent *entry;
	uint64_t number;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		if (string_starts_with(entry->d_name, prefix) &&
		    string_to_number(entry->d_name + strlen(prefix), &number))
			vector_push(&versions->paths, must_strdup(entry->d_name + strlen(prefix)));
	}
	closedir(directory);
}

static int compare_newest_first(const void *a, const void *b)
{
	return strverscmp(*(char *const *)b, *(char *const *)a);
}

static void add_versioned_llvm(struct tool_list *list, const char *name)
{
	AUTO_FREE char *prefix = must_format("llvm-%s-", name);
	AUTO_FREE char *folders = copy_search_path();
	struct tool_list versions = { 0 };

	for (char *rest = folders; rest;)
		list_versions(strsep(&rest, ":"), prefix, &versions);
	vector_sort(&versions.paths, compare_newest_first);
	vector_for_each(version, &versions.paths)
		add_if_installed(list, prefix, "", *version);
	tool_list_free(&versions);
}

struct tool_list tool_search(const char *name, const struct arch *arch)
{
	const char *cross_compile = getenv("CROSS_COMPILE");
	struct tool_list list = { 0 };

	if (cross_compile && *cross_compile)
		add_if_installed(&list, cross_compile, "", name);
	for (size_t i = 0; arch && arch->triplets[i]; i++)
		add_if_installed(&list, arch->triplets[i], "-", name);
	add_if_installed(&list, "", "", name);
	add_if_installed(&list, "llvm", "-", name);
	add_versioned_llvm(&list, name);
	return list;
}

void tool_list_free(struct tool_list *list)
{
	vector_for_each(path, &list->paths)
		free(*path);
	vector_free(&list->paths);
}
