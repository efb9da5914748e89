#include "image/dwarf/extra_file.h"

void extra_file_try(struct extra_file *file, char *path, extra_file_check_fn *check, void *wanted)
{
	struct elf_file *elf;
	struct error err;

	if (file->elf || !path) {
		free(path);
		return;
	}
	if (!elf_open(path, &elf, &err)) {
		notes_keep_exhaustion(file->notes, &err);
	} else if (check(elf, wanted)) {
		file->elf = elf;
	} else {
		elf_note_lack_of_memory(elf, file->notes);
		elf_free(elf);
	}
	free(path);
}

void extra_file_visit(const struct extra_file *file, debug_extra_file_fn *visit, void *context)
{
	if (file->elf)
		visit(context, file->elf->path, file->symfs_path);
}

void extra_file_free(struct extra_file *file)
{
	elf_free(file->elf);
	free(file->symfs_path);
}

char *extra_file_under_symfs(const struct debug_search *search, const char *path)
{
	if (!search->symfs)
		return must_strdup(path);
	return must_format("%s%s%s", search->symfs, path[0] == '/' ? "" : "/", path);
}

char *extra_file_beside(const char *neighbour, const char *name)
{
	/* realpath() would lead out of a container's root. */
	AUTO_FREE char *real = !neighbour			 ? NULL
			       : file_is_in_container(neighbour) ? must_strdup(neighbour)
								 : realpath(neighbour, NULL);
	AUTO_FREE char *directory = real ? path_directory(real) : NULL;

	return directory ? must_format("%s/%s", directory, name) : NULL;
}
