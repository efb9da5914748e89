#include "image/dwarf/line_files.h"

#include "base/buffer.h"

struct entry_format_field {
	uint64_t content;
	uint16_t form;
	uint8_t size;
};

struct columns {
	uint8_t count;
	struct entry_format_field items[UINT8_MAX];
};

static void read_old_lists(struct line_files *out, struct cursor *c)
{
	const char *name;

	vector_add(&out->directories)->name = out->build_directory;
	while (*(name = cursor_string(c)))
		vector_add(&out->directories)->name = name;
	vector_add(&out->files)->name = NULL;
	while (*(name = cursor_string(c))) {
		struct line_file *file = vector_add(&out->files);

		file->name = name;
		file->directory = cursor_uleb(c);
		cursor_uleb(c); /* Its time and size. */
		cursor_uleb(c);
	}
}

/* Gives the number of rows that follow. */
static uint64_t read_columns(struct cursor *c, struct encoding encoding, struct columns *columns)
{
	uint64_t rows;

	columns->count = cursor_u8(c);
	for (size_t i = 0; i < columns->count; i++) {
		struct entry_format_field *column = &columns->items[i];

		column->content = cursor_uleb(c);
		column->form = (uint16_t)cursor_uleb(c);
		column->size = form_size(column->form, encoding);
	}
	rows = cursor_uleb(c);
	return MIN(rows, cursor_left(c));
}

static void read_row(struct cursor *c, const struct unit *unit, struct encoding encoding,
		     const struct columns *columns, struct line_file *file)
{
	for (size_t i = 0; i < columns->count; i++) {
		const struct entry_format_field *column = &columns->items[i];
		struct form_value value = form_read(c, column->form, column->size, encoding);

		if (column->content == DW_LNCT_path)
			file->name = unit_string(unit, value);
		else if (column->content == DW_LNCT_directory_index)
			file->directory = value.number;
	}
}

void line_files_read(struct line_files *out, struct cursor *c, const struct unit *unit,
		     struct encoding encoding)
{
	struct columns columns;

	out->build_directory = unit->directory;
	if (encoding.version < 5) {
		read_old_lists(out, c);
		return;
	}
	for (uint64_t rows = read_columns(c, encoding, &columns); rows && !c->overrun; rows--)
		read_row(c, unit, encoding, &columns, vector_add(&out->directories));
	for (uint64_t rows = read_columns(c, encoding, &columns); rows && !c->overrun; rows--)
		read_row(c, unit, encoding, &columns, vector_add(&out->files));
}

void line_files_free(struct line_files *files)
{
	vector_for_each(file, &files->files)
		free(file->path);
	vector_free(&files->files);
	vector_free(&files->directories);
}

/* An absolute part replaces what came before. */
static void add_part(struct buffer *path, const char *part)
{
	if (!part)
		return;
	if (part[0] == '/')
		path->size = 0;
	if (path->size && path->data[path->size - 1] != '/')
		buffer_add_char(path, '/');
	buffer_add_text(path, part);
}

static char *join_path(const struct line_files *files, const struct line_file *file)
{
	AUTO_BUFFER struct buffer path = { 0 };

	/* Directory 0 is the build directory itself. */
	if (file->directory)
		add_part(&path, files->build_directory);
	if (file->directory < files->directories.count)
		add_part(&path, files->directories.items[file->directory].name);
	add_part(&path, file->name);
	return must_strdup(buffer_string(&path));
}

const char *line_files_path(struct line_files *files, uint64_t number)
{
	struct line_file *file;
	char *path, *joined;

	if (number >= files->files.count || !files->files.items[number].name)
		return NULL;
	file = &files->files.items[number];
	path = atomic_load(&file->path);
	if (path)
		return path;
	joined = join_path(files, file);
	if (atomic_compare_exchange_strong(&file->path, &path, joined))
		return joined;
	free(joined);
	return path;
}
