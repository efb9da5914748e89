#include "pipeline/source_files.h"

#include <pthread.h>

#include "base/file.h"
#include "base/strings.h"
#include "base/text_file.h"
#include "base/vector.h"
#include "locate/symdir/symdirs.h"

#define TAB_WIDTH 8

struct source_file {
	char *path;
	bool is_read;
	VECTOR(const char *) lines;
};

struct source_files {
	struct source_search search;
	struct notes *notes;
	pthread_mutex_t lock;
	struct string_set recorded_paths;
	struct table by_path;
	struct arena text;
};

struct source_files *source_files_new(const struct source_search *search, struct notes *notes)
{
	struct source_files *files = NEW(struct source_files);

	files->search = *search;
	files->notes = notes;
	return files;
}

void source_files_free(struct source_files *files)
{
	if (!files)
		return;
	table_for_each(slot, &files->by_path) {
		struct source_file *file = slot->item;

		vector_free(&file->lines);
		free(file->path);
		free(file);
	}
	table_free(&files->by_path);
	string_set_free(&files->recorded_paths);
	arena_free(&files->text);
	free(files);
}

static char *find_under(const char *root, const char *path)
{
	char *joined = root ? must_format("%s/%s", root, path + (path[0] == '/')) : NULL;

	if (joined && file_is_regular(joined))
		return joined;
	free(joined);
	return NULL;
}

static const char *strip_folders(const char *path, unsigned count)
{
	for (const char *slash; count && *path && (slash = strchr(path + 1, '/')); count--)
		path = slash;
	return path;
}

static char *search_for(const struct source_search *search, const char *path)
{
	char *found = find_under(search->symfs, path);

	if (!found)
		found = find_under(search->prefix, strip_folders(path, search->prefix_strip));
	if (!found)
		found = symdirs_mirrored(search->symdirs, path);
	return found || !file_is_regular(path) ? found : must_strdup(path);
}

static struct source_file *file_named(struct source_files *files, const char *recorded_path)
{
	uintptr_t key = (uintptr_t)string_set_add(&files->recorded_paths, recorded_path);
	struct source_file *file = table_get(&files->by_path, key);

	if (!file) {
		file = NEW(struct source_file);
		file->path = search_for(&files->search, recorded_path);
		table_put(&files->by_path, key, file);
	}
	return file;
}

static void read_lines(struct source_files *files, struct source_file *file)
{
	AUTO_BUFFER struct buffer expanded = { 0 };
	struct mapped_file mapped;
	struct text_file text = { 0 };
	struct error err;
	bool is_text;

	file->is_read = true;
	if (!file->path)
		return;
	/* Mapping refuses the files of /proc, whose reading may block. */
	is_text = file_map(file->path, &mapped, &err) &&
		  text_file_copy_source(file->path, mapped.bytes, &text, &err);
	file_unmap(&mapped);
	if (!is_text && !notes_keep_exhaustion(files->notes, &err))
		notes_add(files->notes, "no source is shown: %s", err.message);
	for (const char *line; is_text && (line = text_file_line(&text));) {
		for (expanded.size = 0; *line; line++) {
			if (*line == '\t')
				buffer_add_repeated(&expanded, ' ',
						    TAB_WIDTH - expanded.size % TAB_WIDTH);
			else
				buffer_add_char(&expanded, *line);
		}
		vector_push(&file->lines, arena_strdup(&files->text, buffer_string(&expanded)));
	}
	text_file_free(&text);
}

const char *source_files_locate(struct source_files *files, const char *recorded_path)
{
	const char *path;

	pthread_mutex_lock(&files->lock);
	path = file_named(files, recorded_path)->path;
	pthread_mutex_unlock(&files->lock);
	return path;
}

const char *source_files_line(struct source_files *files, const char *recorded_path, uint32_t line)
{
	struct source_file *file;

	pthread_mutex_lock(&files->lock);
	file = file_named(files, recorded_path);
	if (!file->is_read)
		read_lines(files, file);
	pthread_mutex_unlock(&files->lock);
	return line && line <= file->lines.count ? file->lines.items[line - 1] : NULL;
}
