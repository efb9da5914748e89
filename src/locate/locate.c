#include "locate/locate.h"

#include "image/elf/container.h"
#include "locate/android.h"
#include "locate/cache.h"
#include "locate/debuginfod.h"
#include "locate/host.h"

static bool runs_on(const struct locator *locator, const struct elf_file *elf)
{
	const struct arch *arch = arch_from_elf(elf->machine, elf->is_64);

	if (!locator->recording || !locator->recording->machine)
		return true;
	if (elf->big_endian != locator->recording->big_endian)
		return false;
	/* With no table for the recording, all we know is that it is none of those with one. */
	if (!locator->arch)
		return !arch;
	return elf->machine == locator->arch->elf_machine ||
	       (arch && arch == locator->arch->compat);
}

void located_refuse(struct located *found, enum binary_status status, char *problem)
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

/* The class of the kernel's own architecture needs no process to vouch for it. */
static bool has_other_class(const struct sought *sought, const struct elf_file *elf)
{
	return elf->is_64 ? sought->process_bits == 32
			  : sought->process_bits == 64 &&
				    arch_from_elf(elf->machine, false) != sought->locator->arch;
}

/* It takes image. */
static void consider(const struct sought *sought, struct image *image, struct located *found)
{
	const struct build_id *wanted = &sought->identity->build_id;
	const struct elf_file *elf = image_elf(image);
	struct image **place = lacks_its_code(elf) ? &found->debug_file : &found->image;

	if (wanted->size && !build_id_equals(wanted, &elf->build_id)) {
		located_refuse(found, BINARY_MISMATCHED,
			       must_format("%s has build id %s", elf->path,
					   elf->build_id.size ? build_id_format(&elf->build_id).hex
							      : "none"));
	} else if (!wanted->size && !runs_on(sought->locator, elf)) {
		located_refuse(found, BINARY_MISMATCHED,
			       must_format("%s is for another machine", elf->path));
	} else if (!wanted->size && has_other_class(sought, elf)) {
		located_refuse(found, BINARY_MISMATCHED,
			       must_format("%s is not for a %d-bit process", elf->path,
					   sought->process_bits));
	} else if (!*place) {
		*place = image;
		return;
	}
	image_close(image);
}

static void refuse_unreadable(const struct sought *sought, const struct error *err,
			      struct located *found)
{
	notes_keep_exhaustion(sought->locator->notes, err);
	located_refuse(found, BINARY_DAMAGED, must_strdup(err->message));
}

void locate_at(const struct sought *sought, const char *path, struct located *found)
{
	struct image *image;
	struct error err;

	if (found->image || !elf_container_exists(path))
		return;
	if (image_open(sought->locator->store, path, &image, &err))
		consider(sought, image, found);
	else
		refuse_unreadable(sought, &err, found);
}

void locate_proven(const struct sought *sought, const char *path, struct located *found)
{
	struct error err;

	if (!image_open(sought->locator->store, path, &found->image, &err))
		refuse_unreadable(sought, &err, found);
}

void locate_among(const struct sought *sought, const struct path_list *list, struct located *found)
{
	vector_for_each(path, &list->paths)
		locate_at(sought, *path, found);
}

void locate_by_download(const struct sought *sought, struct located *found)
{
	AUTO_FREE char *path = NULL;

	if (found->image)
		return;
	path = debuginfod_fetch(sought->locator, build_id_bytes(&sought->identity->build_id),
				DOWNLOAD_EXECUTABLE, sought->name);
	if (path)
		locate_at(sought, path, found);
}

static void try_binary_caches(const struct sought *sought, struct located *found)
{
	vector_for_each(root, &sought->locator->roots) {
		AUTO_FREE char *path =
			found->image ? NULL
				     : android_cache_find(*root, &sought->identity->build_id,
							  sought->locator->notes);

		if (path)
			locate_at(sought, path, found);
	}
}

static void try_given_vdso(const struct sought *sought, const char *path, struct located *found)
{
	const struct arch *arch = sought->locator->arch;
	struct image *image;
	struct error err;

	if (arch && sought->identity->is_compat)
		arch = arch->compat;
	if (!image_open(sought->locator->store, path, &image, &err))
		refuse_unreadable(sought, &err, found);
	else if (arch && arch != arch_from_elf(image_elf(image)->machine, image_elf(image)->is_64))
		image_close(image);
	else
		consider(sought, image, found);
}

static void try_own_vdso(const struct sought *sought, struct located *found)
{
	const struct build_id *wanted = &sought->identity->build_id;
	struct image *image =
		sought->identity->is_compat
			? NULL
			: image_open_memory(sought->locator->store, "[vdso]", host_vdso());

	if (!image)
		return;
	if (wanted->size ? build_id_equals(wanted, &image_elf(image)->build_id)
			 : sought->locator->is_local)
		consider(sought, image, found);
	else
		image_close(image);
}

void locate_vdso(const struct sought *sought, struct located *found)
{
	const struct lookup_options *options = sought->locator->options;
	AUTO_PATHS struct path_list list = { 0 };

	for (size_t i = 0; i < options->vdso_count && !found->image; i++)
		try_given_vdso(sought, options->vdsos[i], found);
	search_caches(&list, sought->locator, &sought->identity->build_id, CACHED_VDSO);
	search_caches(&list, sought->locator, &sought->identity->build_id, CACHED_ELF);
	search_symfs(&list, sought->locator, sought->identity->path);
	locate_among(sought, &list, found);
	if (!found->image)
		try_own_vdso(sought, found);
	try_binary_caches(sought, found);
	locate_by_download(sought, found);
}

void located_free(struct located *found)
{
	image_close(found->image);
	image_close(found->debug_file);
	free(found->problem);
	*found = (struct located){ 0 };
}
