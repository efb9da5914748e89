/* UTF-8 text that a user may have saved with any editor, read line by line. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"

struct text_file {
	struct buffer content;
	bool has_returns; /* Without any, the ends of lines are found faster. */
	size_t next;
};

/* Also reads pipes and /proc. Refuses what is not text, such as UTF-16, and more than 1 GiB. */
bool text_file_read(const char *path, struct text_file *out, struct error *err);
/* The same for text that is in memory. name is for the error. */
bool text_file_copy(const char *name, struct bytes text, struct text_file *out, struct error *err);
/* The same for a program's source, where a stray NUL is a space, as it is to a compiler. */
bool text_file_copy_source(const char *name, struct bytes text, struct text_file *out,
			   struct error *err);
/* The next line without its ending, or NULL. It is valid and writable until text_file_free(). */
char *text_file_line(struct text_file *file);
void text_file_free(struct text_file *file);
