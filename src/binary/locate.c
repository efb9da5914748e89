#include "binary/locate.h"

#include "binary/cache.h"
#include "binary/host.h"

#define DELETED_SUFFIX " (deleted)"

static bool runs_on(const struct binary_set *set, const struct elf_file *elf)
{
	const struct arch *arch = arch_from_elf(elf->machine, elf->is_64);

	if (!set->recording || !set->recording->machine)
		return true;
	if (elf->big_endian != set->recording->big_endian)
		return false;
	/* With no table for the recording, all we know is that it is none of those with one. */
	if (!set->arch)
		return !arch;
	return elf->machine == set->arch->elf_machine || (arch && arch == set->arch->compat);
}

/* The first refusal is the one that the user hears of. It takes problem. */
static void refuse(struct binary *binary, enum binary_status status, char *problem)
{
	if (binary->problem) {
		free(problem);
		return;
	}
	binary->status = status;
	binary->problem = problem;
}

/* It takes elf. */
static bool accept_if_right(struct binary *binary, struct elf_file *elf)
{
	const struct build_id *wanted = &binary->identity.build_id;

	if (wanted->size && !build_id_equals(wanted, &elf->build_id)) {
		refuse(binary, BINARY_MISMATCHED,
		       must_format("%s has build id %s", elf->path,
				   elf->build_id.size ? build_id_format(&elf->build_id).hex
						      : "none"));
	} else if (!wanted->size && !runs_on(binary->set, elf)) {
		refuse(binary, BINARY_MISMATCHED,
		       must_format("%s is for another machine", elf->path));
	} else {
		binary->status = BINARY_FOUND;
		binary->image = elf;
		return true;
	}
	elf_free(elf);
	return false;
}

/* It takes path, which may be NULL. */
static bool try_path(struct binary *binary, char *path)
{
	AUTO_FREE char *owned = path;
	struct elf_file *elf;
	struct error err;

	if (!owned || !file_is_regular(owned))
		return false;
	if (elf_open(owned, &elf, &err))
		return accept_if_right(binary, elf);
	refuse(binary, BINARY_DAMAGED, must_strdup(err.message));
	return false;
}

static bool try_cache(struct binary *binary)
{
	const char *cache = binary->set->options.cache;
	const struct build_id *id = &binary->identity.build_id;

	return try_path(binary, cache_find(cache, id, CACHED_ELF)) ||
	       try_path(binary, cache_find(cache, id, CACHED_VDSO));
}

void locate_file(struct binary *binary)
{
	const char *symfs = binary->set->options.symfs;
	AUTO_FREE char *path = must_strdup(binary->identity.path);

	if (string_ends_with(path, DELETED_SUFFIX))
		path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
	binary->status = BINARY_MISSING;
	if (try_cache(binary))
		return;
	if (symfs && (try_path(binary, must_format("%s/%s", symfs, path + (path[0] == '/'))) ||
		      try_path(binary, must_format("%s/%s", symfs, path_base_name(path)))))
		return;
	if (!symfs || binary->identity.build_id.size)
		try_path(binary, must_strdup(path));
}

static bool try_given_vdso(struct binary *binary, const char *path)
{
	const struct arch *arch = binary->set->arch;
	struct elf_file *elf;
	struct error err;

	if (!elf_open(path, &elf, &err)) {
		refuse(binary, BINARY_DAMAGED, must_strdup(err.message));
		return false;
	}
	if (arch && binary->identity.is_compat)
		arch = arch->compat;
	if (arch && arch != arch_from_elf(elf->machine, elf->is_64)) {
		elf_free(elf);
		return false;
	}
	return accept_if_right(binary, elf);
}

static void try_own_vdso(struct binary *binary)
{
	const struct build_id *wanted = &binary->identity.build_id;
	struct elf_file *elf;
	struct error ignored;

	if (binary->identity.is_compat || !elf_open_memory("[vdso]", host_vdso(), &elf, &ignored))
		return;
	if (wanted->size ? build_id_equals(wanted, &elf->build_id)
			 : host_made_recording(binary->set->recording))
		accept_if_right(binary, elf);
	else
		elf_free(elf);
}

void locate_vdso(struct binary *binary)
{
	const struct lookup_options *options = &binary->set->options;

	binary->status = BINARY_MISSING;
	if (try_cache(binary))
		return;
	for (size_t i = 0; i < options->vdso_count; i++) {
		if (try_given_vdso(binary, options->vdsos[i]))
			return;
	}
	try_own_vdso(binary);
}

/* It takes path, which may be NULL. */
static struct elf_file *open_with_id(char *path, const struct build_id *id)
{
	AUTO_FREE char *owned = path;
	struct elf_file *elf;
	struct error ignored;

	if (!owned || !elf_open(owned, &elf, &ignored))
		return NULL;
	if (build_id_equals(id, &elf->build_id))
		return elf;
	elf_free(elf);
	return NULL;
}

static struct elf_file *open_under_root(const char *root, const struct build_id *id)
{
	struct build_id_text text = build_id_format(id);

	return open_with_id(must_format("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, text.hex,
					text.hex + 2),
			    id);
}

struct elf_file *locate_debug_file_by_id(const struct binary_set *set, const struct build_id *id)
{
	struct elf_file *elf;

	if (!id->size)
		return NULL;
	elf = open_with_id(cache_find(set->options.cache, id, CACHED_DEBUG), id);
	if (!elf && set->options.symfs)
		elf = open_under_root(set->options.symfs, id);
	return elf ? elf : open_under_root("", id);
}

struct elf_file *locate_debug_file(struct binary *binary)
{
	return locate_debug_file_by_id(binary->set, &binary->image->build_id);
}
