#include "image/elf/container.h"

#include "base/decompress.h"
#include "image/zip.h"

/* The zip file that path leads into, for the caller to free; NULL if it leads into none. */
static char *outer_path(const char *path)
{
	const char *separator = strstr(path, ZIP_SEPARATOR);
	char *outer = separator ? must_strndup(path, (size_t)(separator - path)) : NULL;

	if (!outer || file_is_regular(outer))
		return outer;
	free(outer);
	return NULL;
}

bool elf_container_exists(const char *path)
{
	AUTO_FREE char *outer = outer_path(path);

	return outer || file_is_regular(path);
}

char *elf_container_version(const char *path)
{
	AUTO_FREE char *outer = outer_path(path);
	AUTO_FREE char *version = file_version(outer ? outer : path);

	return must_format("%s%s", version, outer ? path + strlen(outer) : "");
}

/* It takes content. */
static bool open_unpacked(const char *name, struct bytes content, struct elf_file **out,
			  struct error *err)
{
	if (!elf_open_memory(name, content, out, err)) {
		free((void *)content.data);
		return false;
	}
	(*out)->owned_memory = (void *)content.data;
	return true;
}

static bool open_compressed(const char *name, struct bytes packed, struct elf_file **out,
			    struct error *err)
{
	struct bytes content;

	return decompress_file(name, packed, &content, err) &&
	       open_unpacked(name, content, out, err);
}

static bool open_member(const char *path, struct bytes zip, const char *name, struct elf_file **out,
			struct error *err)
{
	struct zip_member member;
	struct bytes content;

	if (!zip_find(zip, name, &member))
		return error_set(err, ERROR_NOT_FOUND, "%s is not there", path);
	if (member.is_stored)
		return elf_open_memory(path, zip_stored_bytes(zip, &member), out, err);
	if (!member.is_deflated)
		return error_set(err, ERROR_FORMAT, "%s is encrypted, or not packed by deflate",
				 path);
	return decompress_sized(path, COMPRESSION_DEFLATE, zip_stored_bytes(zip, &member),
				member.size, &content, err) &&
	       open_unpacked(path, content, out, err);
}

bool elf_container_open(const char *path, struct elf_file **out, struct error *err)
{
	AUTO_FREE char *outer = outer_path(path);
	struct mapped_file file;
	bool ok;

	if (!file_map_or_read(outer ? outer : path, &file, err))
		return false;
	if (outer)
		ok = open_member(path, file.bytes, path + strlen(outer) + strlen(ZIP_SEPARATOR),
				 out, err);
	else if (is_compressed_file(file.bytes))
		ok = open_compressed(path, file.bytes, out, err);
	else
		ok = elf_open_memory(path, file.bytes, out, err);
	if (ok && !(*out)->owned_memory)
		(*out)->file = file;
	else
		file_unmap(&file);
	return ok;
}

struct elf_file *elf_open_mini_debug_file(const struct elf_file *image)
{
	struct elf_section *section = elf_find_section(image, ".gnu_debugdata");
	struct bytes packed = elf_section_bytes(image, section);
	struct elf_file *elf = NULL;
	struct error err;

	if (packed.size && !open_compressed(image->path, packed, &elf, &err) &&
	    err.code == ERROR_MEMORY)
		section->lacks_memory = true;
	return elf;
}
