#include "locate/locate.h"

#include "image/elf/container.h"
#include "locate/android.h"
#include "locate/cache.h"
#include "locate/debuginfod.h"
#include "locate/host.h"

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
static void refuse(struct finding *found, enum binary_status status, char *problem)
{
	if (found->problem) {
		free(problem);
		return;
	}
	found->refusal = status;
	found->problem = problem;
}

static bool lacks_its_code(const struct elf_file *elf)
{
	for (size_t i = 0; i < elf->section_count; i++) {
		if (string_equals(elf->sections[i].name, ".text"))
			return elf->sections[i].type == SHT_NOBITS;
	}
	return false;
}

/* It takes elf. */
static void consider(const struct binary *binary, struct elf_file *elf, struct finding *found)
{
	const struct build_id *wanted = &binary->identity.build_id;
	struct elf_file **place = lacks_its_code(elf) ? &found->debug_file : &found->image;

	if (wanted->size && !build_id_equals(wanted, &elf->build_id)) {
		refuse(found, BINARY_MISMATCHED,
		       must_format("%s has build id %s", elf->path,
				   elf->build_id.size ? build_id_format(&elf->build_id).hex
						      : "none"));
	} else if (!wanted->size && !runs_on(binary->set, elf)) {
		refuse(found, BINARY_MISMATCHED,
		       must_format("%s is for another machine", elf->path));
	} else if (!*place) {
		*place = elf;
		return;
	}
	elf_free(elf);
}

static void try_path(const struct binary *binary, const char *path, struct finding *found)
{
	struct elf_file *elf;
	struct error err;

	if (found->image || !elf_container_exists(path))
		return;
	if (elf_container_open(path, &elf, &err))
		consider(binary, elf, found);
	else
		refuse(found, BINARY_DAMAGED, must_strdup(err.message));
}

void locate_among(const struct binary *binary, const struct path_list *list, struct finding *found)
{
	vector_for_each(path, &list->paths)
		try_path(binary, *path, found);
}

void locate_by_download(const struct binary *binary, struct finding *found)
{
	AUTO_FREE char *path = NULL;

	if (found->image)
		return;
	path = debuginfod_fetch(binary->set, &binary->identity.build_id, DOWNLOAD_EXECUTABLE,
				binary->name);
	if (path)
		try_path(binary, path, found);
}

static void try_binary_caches(const struct binary *binary, struct finding *found)
{
	vector_for_each(root, &binary->set->roots) {
		AUTO_FREE char *path =
			found->image ? NULL : android_cache_find(*root, &binary->identity.build_id);

		if (path)
			try_path(binary, path, found);
	}
}

/* Another machine's path means nothing here, unless a build id proves the file. */
static void try_own_path(const struct binary *binary, const char *path, struct finding *found)
{
	bool is_foreign = host_is_foreign_to(binary->set->recording);
	bool had_problem = found->problem;

	if (!is_foreign && !binary->set->roots.count) {
		try_path(binary, path, found);
	} else if (binary->identity.build_id.size) {
		try_path(binary, path, found);
		if (is_foreign && !had_problem) {
			free(found->problem);
			found->problem = NULL;
		}
	} else if (!binary->set->roots.count && file_is_regular(path)) {
		refuse(found, BINARY_MISSING,
		       must_strdup(
			       "it ran on another machine, and no build id was recorded to prove "
			       "the file here (--symfs / uses it anyway)"));
	}
}

void locate_file(const struct binary *binary, struct finding *found)
{
	const struct build_id *id = &binary->identity.build_id;
	AUTO_PATHS struct path_list list = { 0 };
	AUTO_FREE char *path = binary_file_path(binary);

	search_caches(&list, binary->set, id, CACHED_ELF);
	search_symfs(&list, binary->set, path);
	locate_among(binary, &list, found);
	try_own_path(binary, path, found);
	try_binary_caches(binary, found);
	locate_by_download(binary, found);
}

static void try_given_vdso(const struct binary *binary, const char *path, struct finding *found)
{
	const struct arch *arch = binary->set->arch;
	struct elf_file *elf;
	struct error err;

	if (arch && binary->identity.is_compat)
		arch = arch->compat;
	if (!elf_open(path, &elf, &err))
		refuse(found, BINARY_DAMAGED, must_strdup(err.message));
	else if (arch && arch != arch_from_elf(elf->machine, elf->is_64))
		elf_free(elf);
	else
		consider(binary, elf, found);
}

static void try_own_vdso(const struct binary *binary, struct finding *found)
{
	const struct build_id *wanted = &binary->identity.build_id;
	struct elf_file *elf;
	struct error ignored;

	if (binary->identity.is_compat || !elf_open_memory("[vdso]", host_vdso(), &elf, &ignored))
		return;
	if (wanted->size ? build_id_equals(wanted, &elf->build_id)
			 : host_made_recording(binary->set->recording))
		consider(binary, elf, found);
	else
		elf_free(elf);
}

void locate_vdso(const struct binary *binary, struct finding *found)
{
	const struct lookup_options *options = &binary->set->options;
	AUTO_PATHS struct path_list list = { 0 };

	for (size_t i = 0; i < options->vdso_count && !found->image; i++)
		try_given_vdso(binary, options->vdsos[i], found);
	search_caches(&list, binary->set, &binary->identity.build_id, CACHED_VDSO);
	search_caches(&list, binary->set, &binary->identity.build_id, CACHED_ELF);
	search_symfs(&list, binary->set, binary->identity.path);
	locate_among(binary, &list, found);
	if (!found->image)
		try_own_vdso(binary, found);
	try_binary_caches(binary, found);
	locate_by_download(binary, found);
}

void finding_free(struct finding *found)
{
	elf_free(found->image);
	elf_free(found->debug_file);
	free(found->problem);
	*found = (struct finding){ 0 };
}
