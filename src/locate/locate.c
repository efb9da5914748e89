#include "locate/locate.h"

#include "image/elf/container.h"
#include "locate/places/debuginfod.h"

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

void locate_consider(const struct sought *sought, struct image *image, struct located *found)
{
	const struct build_id *wanted = &sought->identity->build_id;
	const struct elf_file *elf = image_elf(image);
	struct image **place = lacks_its_code(elf) ? &found->debug_file : &found->image;

	if (wanted->size && !build_id_equals(wanted, &elf->build_id)) {
		located_refuse(found, BINARY_MISMATCHED,
			       must_format("%s has build id %s", elf->path,
					   elf->build_id.size ? build_id_format(&elf->build_id).hex
							      : "none"));
	} else if (!wanted->size && !locator_can_run(sought->locator, elf)) {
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

void locate_refuse_unreadable(const struct sought *sought, const struct error *err,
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
		locate_consider(sought, image, found);
	else
		locate_refuse_unreadable(sought, &err, found);
}

void locate_proven(const struct sought *sought, const char *path, struct located *found)
{
	struct error err;

	if (!image_open(sought->locator->store, path, &found->image, &err))
		locate_refuse_unreadable(sought, &err, found);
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

void located_free(struct located *found)
{
	image_close(found->image);
	image_close(found->debug_file);
	free(found->problem);
	*found = (struct located){ 0 };
}

bool locate_would_accept(const struct sought *sought, const char *path)
{
	struct located probe = { 0 };
	bool is_accepted;

	locate_at(sought, path, &probe);
	is_accepted = probe.image;
	located_free(&probe);
	return is_accepted;
}
