#include "inputs/input_list.h"

#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text_file.h"
#include "export/format.h"
#include "inputs/file_kind.h"
#include "inputs/input_file.h"
#include "inputs/member_names.h"

#define STRAYS_NAMED 5

/* The files of a folder that were not taken for recordings. */
struct strays {
	size_t count;
	struct buffer names;
	bool has_nested_recordings;
};

/* A link that leads nowhere counts, so that the error is about it. */
static bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

/* perf record --threads and --kcore write a directory with a file named data. */
static bool is_recorded_directory(const char *path)
{
	AUTO_FREE char *header = must_format("%s/data", path);

	return file_is_regular(header);
}

/* What runtimes and perf inject leave beside a recording, and it then uses. */
static bool is_companion(const char *name)
{
	return fnmatch("perf-*.map", name, 0) == 0 || fnmatch("jit-*.dump", name, 0) == 0 ||
	       fnmatch("jitted-*.so", name, 0) == 0;
}

static bool is_named_like_export(const char *name)
{
	const struct export_format *format = export_format_of_path(name);

	return format && !(format->traits & FORMAT_IS_RECORDING);
}

/* One that is named like a recording counts whatever it holds, so that its damage is reported. */
static bool seems_recording(const char *path, const char *name)
{
	enum file_kind kind;

	if (file_is_folder(path))
		return is_recorded_directory(path);
	kind = file_kind_at(path);
	if (kind == FILE_RECORDING || kind == FILE_PACK)
		return true;
	/* Opening a pipe would wait for a writer. */
	if (is_named_like_export(name) || (access(path, F_OK) == 0 && !file_is_regular(path)))
		return false;
	return kind != FILE_OF_OTHER_KIND || strstr(name, ".data") || access(path, R_OK) != 0;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static bool holds_recordings(const char *folder)
{
	DIR *directory = opendir(folder);
	const struct dirent *entry;
	bool found = false;

	while (directory && !found && (entry = readdir(directory))) {
		AUTO_FREE char *path = must_format("%s/%s", folder, entry->d_name);

		found = is_visible(entry) && seems_recording(path, entry->d_name);
	}
	if (directory)
		closedir(directory);
	return found;
}

static void add_stray(struct strays *strays, const char *path, const char *name)
{
	if (file_is_folder(path))
		strays->has_nested_recordings =
			strays->has_nested_recordings || holds_recordings(path);
	else if (!is_companion(name) && strays->count++ < STRAYS_NAMED)
		buffer_format(&strays->names, "%s%s", strays->names.size ? ", " : "", name);
}

/* prefix is the folder with a slash at its end. */
static void note_strays(struct notes *notes, const char *prefix, struct strays *strays)
{
	if (strays->count > STRAYS_NAMED)
		buffer_format(&strays->names, " and %zu more", strays->count - STRAYS_NAMED);
	if (strays->count)
		notes_add(notes, "skipped what is no recording in %s: %s", prefix,
			  buffer_string(&strays->names));
	if (strays->has_nested_recordings)
		notes_add(notes, "the folders inside %s were not read; '%s*' names them too",
			  prefix, prefix);
}

/* Numbers in names are in their own order, so perf.data.9 comes before perf.data.10. */
static bool add_folder(struct expander *expander, const char *folder)
{
	AUTO_FREE char *prefix =
		must_format("%s%s", folder, string_ends_with(folder, "/") ? "" : "/");
	struct strays strays = { 0 };
	struct dirent **entries;
	int count = scandir(folder, &entries, is_visible, versionsort);
	bool ok = true;

	if (count < 0)
		return error_errno(expander->err, "cannot list %s: %m", folder);
	for (int i = 0; i < count; i++) {
		AUTO_FREE char *path = must_format("%s%s", prefix, entries[i]->d_name);

		if (ok && seems_recording(path, entries[i]->d_name))
			ok = expand_file(expander, path);
		else if (ok)
			add_stray(&strays, path, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	note_strays(expander->notes, prefix, &strays);
	buffer_free(&strays.names);
	return ok;
}

static bool is_folder_of_recordings(const char *path)
{
	return file_is_folder(path) && !is_recorded_directory(path);
}

/* Among others, a folder that cannot be listed is one more input that cannot be read. */
static bool add_path(struct expander *expander, const char *path)
{
	if (is_folder_of_recordings(path) && access(path, R_OK) == 0)
		return add_folder(expander, path);
	return expand_file(expander, string_equals(path, "-") ? "./-" : path);
}

static bool is_pattern(const char *name)
{
	return !exists(name) && strpbrk(name, "*?[{");
}

static bool is_list(const char *name)
{
	return name[0] == '@' && name[1] && !exists(name);
}

bool input_name_is_indirect(const char *name)
{
	return is_list(name) || is_pattern(name);
}

static int compare_paths(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool add_matches(struct expander *expander, const char *pattern, bool is_listed)
{
	glob_t matches = { 0 };
	bool ok = true;

	if (glob(pattern, GLOB_NOSORT | GLOB_BRACE | GLOB_TILDE, NULL, &matches) == 0)
		qsort(matches.gl_pathv, matches.gl_pathc, sizeof(char *), compare_paths);
	else if (is_listed)
		ok = expand_file(expander, pattern); /* A list's line is then named as missing. */
	else
		ok = error_set(expander->err, ERROR_NOT_FOUND,
			       "no file is called %s, or matches it as a pattern; check the name",
			       pattern);
	for (size_t i = 0; ok && i < matches.gl_pathc; i++)
		ok = add_path(expander, matches.gl_pathv[i]);
	globfree(&matches);
	return ok;
}

/* Blanks around a name are dropped, and quotes too, as `ls -Q` and file managers add them. */
static const char *name_in_line(char *line)
{
	size_t length;

	if (exists(line))
		return line;
	line = string_trim(line);
	length = strlen(line);
	if (exists(line))
		return line;
	if (length < 2 || !strchr("\"'", line[0]) || line[length - 1] != line[0])
		return line[0] == '#' ? "" : line;
	line[length - 1] = '\0';
	return line + 1;
}

static bool add_listed(struct expander *expander, const char *path)
{
	struct text_file file;
	bool ok = true;

	if (file_kind_at(path) != FILE_OF_OTHER_KIND)
		return error_usage(
			expander->err,
			"%s is no list of names; to read it as a recording, leave out the @", path);
	if (!text_file_read(string_equals(path, "-") ? "/dev/stdin" : path, &file, expander->err))
		return false;
	for (char *line; ok && (line = text_file_line(&file));) {
		const char *name = name_in_line(line);

		if (*name)
			ok = is_pattern(name) ? add_matches(expander, name, true)
					      : add_path(expander, name);
	}
	text_file_free(&file);
	return ok;
}

static bool add_name(struct expander *expander, const char *name)
{
	struct input_list *list = expander->list;
	size_t before = list->inputs.count;
	bool is_file = false, ok;

	if (is_list(name)) {
		ok = add_listed(expander, name + 1);
	} else if (is_pattern(name)) {
		ok = add_matches(expander, name, false);
	} else if (!string_equals(name, "-") && is_folder_of_recordings(name)) {
		ok = add_folder(expander, name);
	} else {
		ok = expand_file(expander, name);
		is_file = true;
	}
	if (is_file && list->inputs.count > before)
		list->inputs.items[before].is_named = !list->inputs.items[before].pack_offset;
	list->is_set |= !is_file || list->inputs.count > 1;
	return ok &&
	       (list->inputs.count > before ||
		error_set(expander->err, ERROR_NO_DATA,
			  "%s holds no recordings; give a perf.data file, a directory that perf "
			  "record made, or a folder or list of those",
			  name));
}

bool input_list_expand(struct input_list *list, const char *const *names, size_t count,
		       struct notes *notes, struct error *err)
{
	AUTO_FREE char *name = count > 1 ? must_format("%s and the rest", names[0]) : NULL;
	struct expander expander = { list, notes, err };
	bool ok = true;

	*list = (struct input_list){ 0 };
	list->name = arena_strdup(&list->arena, name ?: names[0]);
	for (size_t i = 0; ok && i < count; i++)
		ok = add_name(&expander, names[i]);
	member_names_separate(list, notes);
	return ok;
}

char *input_list_folder(const struct input_list *list, size_t index)
{
	return must_format("%s/%zu", list->scratch.path, index);
}

void input_list_free(struct input_list *list)
{
	scratch_remove(&list->scratch);
	vector_free(&list->inputs);
	arena_free(&list->arena);
}
