#include "locate/places/vdso.h"

#include "locate/places/android.h"
#include "locate/places/cache.h"
#include "locate/places/host.h"
#include "locate/symdir/choice.h"

static void try_given_vdso(const struct sought *sought, const char *path, struct located *found)
{
	const struct arch *arch = sought->locator->arch;
	struct image *image;
	struct error err;

	if (arch && sought->identity->is_compat)
		arch = arch->compat;
	if (!image_open(sought->locator->store, path, &image, &err))
		locate_refuse_unreadable(sought, &err, found);
	else if (arch && arch != arch_from_elf(image_elf(image)->machine, image_elf(image)->is_64))
		image_close(image);
	else
		locate_consider(sought, image, found);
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
		locate_consider(sought, image, found);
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
	locate_in_binary_caches(sought, found);
	locate_in_symdirs(sought, NULL, found);
	locate_by_download(sought, found);
}
