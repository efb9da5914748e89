#include "base/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/strings.h"

#define MAX_TEXT_SIZE ((size_t)1 << 30)
#define READ_SIZE ((size_t)64 << 10)
#define LONG_TEXT_SIZE ((size_t)16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool check_text(const char *name, const void *text, size_t size, struct error *err)
{
	if (size && memchr(text, 0, size))
		return error_set(err, ERROR_FORMAT,
				 "%s holds NUL bytes, as UTF-16 does; save it as UTF-8 text", name);
	return true;
}

static bool refuse_size(const char *name, struct error *err)
{
	return error_set(err, ERROR_LIMIT, "%s is past the limit of 1 GiB for a text file", name);
}

static void start_reading(struct text_file *file)
{
	if (string_starts_with(buffer_string(&file->content), BYTE_ORDER_MARK))
		file->next = strlen(BYTE_ORDER_MARK);
	file->has_returns = memchr(file->content.data, '\r', file->content.size);
}

static bool read_all(int fd, const char *path, struct buffer *content, struct error *err)
{
	struct stat status;
	uint64_t expected = fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;

	while (MAX(content->size, expected) <= MAX_TEXT_SIZE) {
		size_t room = content->size ? READ_SIZE : (size_t)expected + 2 * READ_SIZE;
		char *next;
		ssize_t size;

		/* A long file of /proc gets much room at once, which spares copies and page faults.
		 */
		if (!expected && content->size >= READ_SIZE && content->capacity < LONG_TEXT_SIZE)
			buffer_try_reserve(content, LONG_TEXT_SIZE);
		if (!buffer_try_reserve(content, room))
			return error_no_memory(err, "%s", path);
		next = content->data + content->size;
		size = read(fd, next, room);
		if (size <= 0)
			return size == 0 || error_errno(err, "cannot read %s: %m", path);
		if (!check_text(path, next, (size_t)size, err))
			return false;
		content->size += (size_t)size;
	}
	return refuse_size(path, err);
}

bool text_file_read(const char *path, struct text_file *out, struct error *err)
{
	int fd = file_open(path, O_RDONLY);
	bool ok;

	*out = (struct text_file){ 0 };
	if (fd < 0)
		return error_errno(err, "cannot open %s: %m", path);
	ok = read_all(fd, path, &out->content, err);
	close(fd);
	if (ok)
		start_reading(out);
	else
		text_file_free(out);
	return ok;
}

static bool copy_all(const char *name, struct bytes text, struct text_file *out, struct error *err)
{
	*out = (struct text_file){ 0 };
	if (!buffer_try_reserve(&out->content, text.size + 1))
		return error_no_memory(err, "%s", name);
	buffer_add(&out->content, text.data, text.size);
	start_reading(out);
	return true;
}

bool text_file_copy(const char *name, struct bytes text, struct text_file *out, struct error *err)
{
	*out = (struct text_file){ 0 };
	return check_text(name, text.data, text.size, err) && copy_all(name, text, out, err);
}

/* In UTF-16 and UTF-32, at least every other byte of ASCII text is a NUL. */
static bool is_wide_text(struct bytes text)
{
	size_t nuls = 0;

	for (size_t i = 0; i < text.size; i++)
		nuls += !text.data[i];
	return nuls > text.size / 3;
}

bool text_file_copy_source(const char *name, struct bytes text, struct text_file *out,
			   struct error *err)
{
	*out = (struct text_file){ 0 };
	if (text.size > MAX_TEXT_SIZE)
		return refuse_size(name, err);
	if (is_wide_text(text))
		return check_text(name, text.data, text.size, err);
	if (!copy_all(name, text, out, err))
		return false;
	for (size_t i = 0; i < text.size; i++) {
		if (!out->content.data[i])
			out->content.data[i] = ' ';
	}
	return true;
}

char *text_file_line(struct text_file *file)
{
	char *line, *end;

	if (file->next >= file->content.size)
		return NULL;
	line = file->content.data + file->next;
	end = file->has_returns ? line + strcspn(line, "\r\n") : strchrnul(line, '\n');
	file->next += (size_t)(end - line) + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
	*end = '\0';
	return line;
}

void text_file_free(struct text_file *file)
{
	buffer_free(&file->content);
}
