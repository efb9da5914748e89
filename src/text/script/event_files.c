#include "text/script/event_files.h"

#include <inttypes.h>

#include "base/strings.h"

struct event_part {
	size_t event, size;
};

struct event_file {
	struct output out;
	char *path;
	uint64_t samples;
};

struct event_files {
	size_t count;
	struct event_file files[];
};

/* The caller frees the result. An event's name may hold slashes, and two events may share one. */
static char *path_of(const struct recording_info *info, const struct event *event,
		     struct string_set *taken)
{
	AUTO_BUFFER struct buffer name = { 0 };

	buffer_add_name(&name, event->name);
	for (size_t i = 0; i < name.size; i++)
		name.data[i] = name.data[i] == '/' ? '_' : name.data[i];
	while (string_set_has(taken, buffer_string(&name)))
		buffer_format(&name, ".%zu", event->index);
	return must_format("%s.%s.dump", info->path, string_set_add(taken, buffer_string(&name)));
}

bool event_files_open(const struct recording_info *info, struct event_files **out,
		      struct error *err)
{
	struct event_files *files =
		must_zalloc(1, sizeof(*files) + info->events.count * sizeof(struct event_file));
	struct string_set taken = { 0 };
	bool ok = true;

	while (ok && files->count < info->events.count) {
		struct event_file *file = &files->files[files->count];

		file->path = path_of(info, info->events.items[files->count], &taken);
		ok = output_open(&file->out, file->path, err);
		if (ok)
			files->count++;
		else
			free(file->path);
	}
	string_set_free(&taken);
	for (size_t i = 0; !ok && i < files->count; i++) {
		output_abandon(&files->files[i].out);
		free(files->files[i].path);
	}
	if (ok)
		*out = files;
	else
		free(files);
	return ok;
}

bool event_files_finish(struct event_files *files, struct notes *notes, struct error *err)
{
	bool ok = true;

	for (struct event_file *file = files->files; file < files->files + files->count; file++) {
		if (!ok)
			output_abandon(&file->out);
		else if ((ok = output_finish(&file->out, err)))
			notes_add(notes, "wrote %s (%" PRIu64 " samples)", file->path,
				  file->samples);
		free(file->path);
	}
	free(files);
	return ok;
}

size_t event_part_begin(struct buffer *text)
{
	buffer_add_repeated(text, 0, sizeof(struct event_part));
	return text->size;
}

void event_part_end(struct buffer *text, size_t begin, const struct event *event)
{
	struct event_part part = { event->index, text->size - begin };

	memcpy(text->data + begin - sizeof(part), &part, sizeof(part));
}

bool event_files_write(struct event_files *files, const struct buffer *text)
{
	struct event_part part;

	for (size_t at = 0; at < text->size; at += sizeof(part) + part.size) {
		struct event_file *file;

		memcpy(&part, text->data + at, sizeof(part));
		file = &files->files[part.event];
		buffer_add(&file->out.text, text->data + at + sizeof(part), part.size);
		output_drain(&file->out);
		file->samples++;
		if (file->out.write_errno)
			return false;
	}
	return true;
}
