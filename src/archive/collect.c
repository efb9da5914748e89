#include "archive/collect.h"

#include <dirent.h>

#include "archive/layout.h"
#include "archive/survey.h"
#include "image/zip.h"
#include "locate/evidence/pinned.h"
#include "locate/kernel/kernel_snapshot.h"
#include "locate/locate.h"
#include "locate/places/cache.h"
#include "pipeline/source_files.h"

#define TEXT_OF(number) #number
#define FORMAT_LINE(number) TEXT_OF(number) "\n"
#define MEMBER_CACHE MEMBER_SYMFS "/.debug"
#define MEMBER_DEBUG MEMBER_SYMFS "/usr/lib/debug"

struct archive_collector {
	struct members *members;
	struct error *err;
	bool ok;
	struct table pinned_images; /* The first binary that had each, by the image's number. */
};

static bool add_bytes(struct archive_collector *collector, const char *folder, const char *path,
		      struct bytes content)
{
	struct member *member = members_add(collector->members, folder, path);

	if (member)
		member->content = content;
	return member;
}

static void add_file(struct archive_collector *collector, const char *folder, const char *path,
		     const char *source)
{
	collector->ok = collector->ok &&
			members_add_file(collector->members, folder, path, source, collector->err);
}

/* The files directly in source whose names start with prefix. */
static void add_folder(struct archive_collector *collector, const char *folder, const char *source,
		       const char *prefix)
{
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(source, &entries, NULL, alphasort);

	for (int i = 0; i < count; free(entries[i++])) {
		AUTO_FREE char *path = must_format("%s/%s", source, entries[i]->d_name);

		if (string_starts_with(entries[i]->d_name, prefix) && file_is_regular(path))
			add_file(collector, folder, entries[i]->d_name, path);
	}
}

static void add_recording(struct archive_collector *collector, const struct recording_info *info,
			  const char *path)
{
	if (!info->is_directory) {
		add_file(collector, "", MEMBER_RECORDING, path);
		return;
	}
	add_folder(collector, MEMBER_RECORDING, path, "data");
	if (info->kcore_directory)
		add_folder(collector, MEMBER_RECORDING "/kcore_dir", info->kcore_directory, "");
}

static void add_by_id(struct archive_collector *collector, const char *folder,
		      const struct build_id *id, const char *suffix, struct bytes content)
{
	struct build_id_text text = build_id_format(id);
	AUTO_FREE char *path = must_format(".build-id/%.2s/%s%s", text.hex, text.hex + 2, suffix);

	add_bytes(collector, folder, path, content);
}

/* Where it was on the target if that place is free, so that other tools can use the folder too. */
static void add_image(struct archive_collector *collector, const struct binary *binary,
		      struct bytes content)
{
	const struct binary_identity *identity = &binary->identity;
	AUTO_FREE char *path = identity->kind == BINARY_KERNEL ? must_strdup("/boot/vmlinux")
							       : identity_file_path(identity);
	/* A module is unpacked by now, so its name may no longer fit it. */
	bool prefers_id = identity->kind == BINARY_MODULE && identity->build_id.size;

	if (identity->kind == BINARY_KERNEL && binary->set->options.vmlinux)
		add_bytes(collector, "", MEMBER_VMLINUX, content);
	else if (!prefers_id && add_bytes(collector, MEMBER_SYMFS, path, content))
		return;
	else if (identity->build_id.size)
		add_by_id(collector, MEMBER_CACHE, &identity->build_id, "/" CACHED_ELF, content);
	else if (!string_starts_with(path, "/") || strstr(path, "/.."))
		add_bytes(collector, MEMBER_SYMFS, path_base_name(path), content);
}

static void add_debug_file(struct archive_collector *collector, struct binary *binary)
{
	const struct elf_file *image = binary_image(binary);
	const struct elf_file *elf =
		image && debug_info_is_in(image) ? NULL : binary_debug_file(binary);
	const struct build_id *id = image ? &image->build_id : &binary->identity.build_id;

	if (!elf || image_is_mini_debug_file(binary_shared_debug_file(binary)))
		return;
	if (id->size) {
		add_by_id(collector, MEMBER_DEBUG, id, ".debug", elf->bytes);
	} else if (image) {
		AUTO_FREE char *folder = path_directory(binary->identity.path);
		AUTO_FREE char *path = must_format("%s/%s", folder, debug_link_name(image));

		add_bytes(collector, MEMBER_DEBUG, path, elf->bytes);
	} else {
		add_image(collector, binary, elf->bytes);
	}
}

static void add_extra_file(void *collector, const char *path, const char *symfs_path)
{
	add_file(collector, MEMBER_SYMFS, symfs_path, path);
}

/* content is empty if the file is known to be lost. */
static void add_pinned(struct archive_collector *collector, struct binary *binary,
		       struct bytes content)
{
	size_t image = image_number(binary_shared_image(binary));
	const struct binary *first = image ? table_get(&collector->pinned_images, image) : NULL;
	size_t number = (first ? first : binary)->index;
	AUTO_FREE char *pin_path = pin_place(&binary->identity);
	AUTO_FREE char *file_path = pinned_file_place(&binary->identity, number);
	struct member *pin = members_add(collector->members, MEMBER_SYMFS, pin_path);

	if (image && !first)
		table_put(&collector->pinned_images, image, binary);
	if (!pin || !content.size)
		return;
	buffer_format(&pin->text.content, "%zu\n", number);
	pin->content = buffer_bytes(&pin->text.content);
	add_bytes(collector, MEMBER_SYMFS, file_path, content);
}

/* Only the APK itself says which library lies at a recorded offset. */
static void add_apk(struct archive_collector *collector, const struct binary_identity *identity)
{
	AUTO_FREE char *path = must_strdup(identity->path);

	*strstr(path, ZIP_SEPARATOR) = '\0';
	add_file(collector, MEMBER_SYMFS, path, identity->apk);
}

static void add_binary(struct archive_collector *collector, struct binary *binary)
{
	struct bytes content =
		binary_image(binary) ? binary_image(binary)->bytes : binary_jit_file(binary);

	if (binary->identity.apk)
		add_apk(collector, &binary->identity);
	else if (binary_needs_pin(binary))
		add_pinned(collector, binary, content);
	else if (content.size)
		add_image(collector, binary, content);
	add_debug_file(collector, binary);
	binary_extra_debug_files(binary, add_extra_file, collector);
}

static void add_kernel_snapshot(struct archive_collector *collector, struct kernel *kernel)
{
	const char *kallsyms = kernel_kallsyms_path(kernel), *kcore = kernel_cached_kcore(kernel);
	struct member *member;

	if (kcore) {
		AUTO_FREE char *folder =
			must_format(MEMBER_CACHE "/" CACHED_KCORES "/%s/%s",
				    build_id_format(&kernel->build_id).hex, path_base_name(kcore));

		add_folder(collector, folder, kcore, "");
	}
	if (!kallsyms || !collector->ok)
		return;
	/* /proc/kallsyms cannot be mapped. */
	member = members_add(collector->members, "", MEMBER_KALLSYMS);
	collector->ok = file_is_regular(kallsyms)
				? text_file_read(kallsyms, &member->text, collector->err)
				: error_set(collector->err, ERROR_FORMAT,
					    "%s cannot be read twice; save it in a file", kallsyms);
	member->content = (struct bytes){ (const uint8_t *)member->text.content.data,
					  member->text.content.size };
}

static void add_sources(struct archive_collector *collector, const struct session *session,
			const struct survey *survey)
{
	struct source_files *files = source_files_new(
		&(struct source_search){ .symfs = session->options.lookup.symfs,
					 .symdirs = session->options.lookup.symdirs },
		NULL);
	size_t found = 0;

	vector_for_each(path, &survey->sources) {
		const char *place = source_files_locate(files, *path);

		found += place != NULL;
		if (place)
			add_file(collector, MEMBER_SYMFS, *path, place);
	}
	if (found < survey->sources.count)
		notes_add(session->notes,
			  "%zu of %zu source files were not found; put them under --symfs DIR",
			  survey->sources.count - found, survey->sources.count);
	source_files_free(files);
}

bool archive_collect(struct session *session, const char *recording, bool with_sources,
		     struct members *out, struct error *err)
{
	static const char format[] = FORMAT_LINE(ARCHIVE_FORMAT);
	struct archive_collector collector = { out, err, .ok = true };
	bool has_kernel = false;
	struct survey survey;

	*out = (struct members){ 0 };
	survey_run(session, with_sources, &survey);
	add_bytes(&collector, "", MEMBER_FORMAT,
		  (struct bytes){ (const uint8_t *)format, strlen(format) });
	add_recording(&collector, session->info, recording);
	vector_for_each(binary, &session->binaries->binaries) {
		if (binary_was_sought(*binary)) {
			add_binary(&collector, *binary);
			has_kernel |= binary_is_kernel(*binary);
		}
	}
	if (has_kernel)
		add_kernel_snapshot(&collector, session->binaries->kernel);
	add_sources(&collector, session, &survey);
	survey_free(&survey);
	table_free(&collector.pinned_images);
	return collector.ok;
}
