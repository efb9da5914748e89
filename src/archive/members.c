#include "archive/members.h"

/* A lookup of "a/../b" needs the folder a, even if nothing is in it. */
static void keep_folder(struct members *members, const char *name)
{
	AUTO_FREE char *mark = must_format("%s/", name);

	if (!string_set_has(&members->folders, mark))
		vector_push(&members->all,
			    (struct member){ .name = string_set_add(&members->folders, mark),
					     .is_folder = true });
}

static bool resolve(struct members *members, const char *path, struct buffer *name)
{
	AUTO_FREE char *copy = must_strdup(path);
	size_t top = name->size;

	for (char *rest = copy, *part; (part = strsep(&rest, "/"));) {
		if (!*part || string_equals(part, "."))
			continue;
		if (string_set_has(&members->files, buffer_string(name)))
			return false;
		string_set_add(&members->folders, buffer_string(name));
		if (!string_equals(part, "..")) {
			buffer_format(name, "%s%s", name->size ? "/" : "", part);
		} else if (name->size > top) {
			keep_folder(members, buffer_string(name));
			while (name->size && name->data[--name->size] != '/')
				continue;
		} else {
			return false;
		}
	}
	return name->size > top;
}

struct member *members_add(struct members *members, const char *folder, const char *path)
{
	AUTO_BUFFER struct buffer name = { 0 };

	buffer_add_text(&name, folder);
	if (!resolve(members, path, &name) ||
	    string_set_has(&members->files, buffer_string(&name)) ||
	    string_set_has(&members->folders, buffer_string(&name)))
		return NULL;
	vector_push(&members->all, (struct member){ .name = string_set_add(&members->files,
									   buffer_string(&name)) });
	return vector_last(&members->all);
}

bool members_add_file(struct members *members, const char *folder, const char *path,
		      const char *source, struct error *err)
{
	struct member *member = members_add(members, folder, path);

	if (!member)
		return true;
	if (!file_map(source, &member->file, err))
		return false;
	member->content = member->file.bytes;
	return true;
}

void members_free(struct members *members)
{
	vector_for_each(member, &members->all) {
		file_unmap(&member->file);
		text_file_free(&member->text);
	}
	vector_free(&members->all);
	string_set_free(&members->files);
	string_set_free(&members->folders);
}
