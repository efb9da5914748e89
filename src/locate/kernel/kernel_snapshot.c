#include "locate/kernel/kernel_snapshot.h"

#include <dirent.h>

#include "locate/places/cache.h"
#include "locate/places/host.h"
#include "locate/places/search.h"

#define SMALLEST_PAGE 4096

static bool is_of_recorded_boot(const struct kernel *kernel, const char *folder)
{
	AUTO_FREE char *path = must_format("%s/kallsyms", folder);
	struct holder holder = { .store = kernel->locator->store };
	struct error err = { 0 };
	const struct stored *list =
		file_is_regular(path) ? kallsyms_read(&holder, path, &err) : NULL;
	bool is_same = list && kallsyms_address(list->value, kernel->anchor_symbol) ==
				       kernel->anchor_address;

	notes_keep_exhaustion(kernel->locator->notes, &err);
	holder_release(&holder);
	return is_same;
}

/* The folders are named by their time; the newest that fits counts. */
static char *find_cached_kcore(const struct kernel *kernel, const char *cache)
{
	AUTO_FREE char *parent = must_format("%s/" CACHED_KCORES "/%s", cache,
					     build_id_format(&kernel->build_id).hex);
	AUTO_FREE struct dirent **entries = NULL;
	char *found = NULL;

	for (int left = scandir(parent, &entries, NULL, alphasort); left > 0;
	     free(entries[--left])) {
		AUTO_FREE char *folder = must_format("%s/%s", parent, entries[left - 1]->d_name);

		if (!found && is_of_recorded_boot(kernel, folder))
			found = must_strdup(folder);
	}
	return found;
}

static void open_kcore(struct kernel *kernel)
{
	const char *folder = kernel->locator->recording->kcore_directory;
	AUTO_FREE char *path = NULL;
	struct error err;

	if (!once_begin(&kernel->opening_kcore))
		return;
	vector_for_each(cache, &kernel->locator->caches) {
		if (!folder && kernel->build_id.size && kernel->anchor_address)
			folder = kernel->kcore_folder = find_cached_kcore(kernel, *cache);
	}
	if (folder) {
		path = must_format("%s/kcore", folder);
		if (!elf_open(path, &kernel->kcore, &err) &&
		    !notes_keep_exhaustion(kernel->locator->notes, &err))
			notes_add(kernel->locator->notes,
				  "%s; give the kernel's code with -k VMLINUX", err.message);
	}
	once_end(&kernel->opening_kcore);
}

struct bytes kernel_memory(struct kernel *kernel, uint64_t address)
{
	open_kcore(kernel);
	return kernel->kcore ? elf_bytes_at(kernel->kcore, address) : (struct bytes){ 0 };
}

const char *kernel_cached_kcore(struct kernel *kernel)
{
	open_kcore(kernel);
	return kernel->kcore ? kernel->kcore_folder : NULL;
}

/* list is NULL if it could not be read. */
static bool use_kallsyms(struct kernel *kernel, const struct stored *list)
{
	uint64_t anchor = 0;

	if (!list)
		notes_keep_exhaustion(kernel->locator->notes, &kernel->problem);
	kernel->kallsyms = list ? list->value : NULL;
	kernel->kallsyms_number = list ? list->number : 0;
	if (list && kernel->anchor_address)
		anchor = kallsyms_address(kernel->kallsyms, kernel->anchor_symbol);
	kernel->slide = anchor ? kernel->anchor_address - anchor : 0;
	return list;
}

static bool read_kallsyms(struct kernel *kernel, const char *path)
{
	return use_kallsyms(kernel, kallsyms_read(&kernel->holder, path, &kernel->problem));
}

/* path may be NULL. */
static bool try_kallsyms(struct kernel *kernel, const char *path)
{
	if (!path || !read_kallsyms(kernel, path))
		return false;
	free(kernel->kallsyms_path);
	kernel->kallsyms_path = must_strdup(path);
	return true;
}

static bool try_embedded_kallsyms(struct kernel *kernel)
{
	const struct recording_info *recording = kernel->locator->recording;
	struct bytes text = recording->embedded_kallsyms;

	kernel->origin = KALLSYMS_RECORDED;
	if (recording->kcore_directory) {
		AUTO_FREE char *path = must_format("%s/kallsyms", recording->kcore_directory);

		return read_kallsyms(kernel, path);
	}
	if (text.size)
		text.size = strnlen((const char *)text.data, text.size);
	return text.size && use_kallsyms(kernel, kallsyms_copy(&kernel->holder, recording->path,
							       text, &kernel->problem));
}

/* The copy may be of any boot, so it is of no use unless the recording says where this one was. */
static bool try_cached_kallsyms(struct kernel *kernel)
{
	AUTO_PATHS struct path_list list = { 0 };

	kernel->origin = KALLSYMS_CACHED;
	search_caches(&list, kernel->locator, &kernel->build_id, CACHED_KALLSYMS);
	if (!kernel->locator->recording->kcore_directory && kernel_cached_kcore(kernel))
		path_list_add(&list, "%s/kallsyms", kernel->kcore_folder);
	if (!try_kallsyms(kernel, path_list_first_file(&list)))
		return false;
	if (kernel->anchor_address &&
	    (!*kernel->anchor_symbol || kallsyms_address(kernel->kallsyms, kernel->anchor_symbol)))
		return true;
	use_kallsyms(kernel, NULL);
	return error_set(
		&kernel->problem, ERROR_NO_DATA,
		"the recording hides the kernel's address, and the cached kallsyms may be of another boot");
}

static bool try_stored_kallsyms(struct kernel *kernel)
{
	AUTO_PATHS struct path_list list = { 0 };

	if (try_cached_kallsyms(kernel))
		return true;
	kernel->origin = KALLSYMS_GIVEN;
	vector_for_each(root, &kernel->locator->roots)
		path_list_add(&list, "%s/kallsyms", *root);
	return try_kallsyms(kernel, path_list_first_file(&list));
}

/*
 * A killed recorder leaves neither the kernel's id nor its release. Then the bounds of its code
 * tell, unless they are padded to pages, as different builds would share those.
 */
static bool try_host_kallsyms_by_bounds(struct kernel *kernel)
{
	if (!kernel->anchor_address || kernel->problem.message[0] ||
	    kernel->text_end % SMALLEST_PAGE == 0)
		return false;
	if (read_kallsyms(kernel, HOST_KALLSYMS) && !kernel->slide &&
	    kallsyms_address(kernel->kallsyms, "_etext") == kernel->text_end) {
		free(kernel->kallsyms_path);
		kernel->kallsyms_path = must_strdup(HOST_KALLSYMS);
		return true;
	}
	use_kallsyms(kernel, NULL);
	kernel->problem.message[0] = '\0';
	return false;
}

static bool is_running(const struct kernel *kernel)
{
	struct build_id running = host_kernel_build_id();

	return kernel->build_id.size ? build_id_equals(&kernel->build_id, &running)
				     : kernel->locator->is_local;
}

static bool try_host_kallsyms(struct kernel *kernel)
{
	kernel->origin = KALLSYMS_RUNNING;
	if (!kernel->build_id.size && !kernel->locator->recording->os_release)
		return try_host_kallsyms_by_bounds(kernel);
	if (!is_running(kernel) || !try_kallsyms(kernel, HOST_KALLSYMS))
		return false;
	/* The build id shows that only KASLR has moved the core since. */
	if (kernel->anchor_address && (!kernel->slide || kernel->build_id.size))
		return true;
	use_kallsyms(kernel, NULL);
	return error_set(&kernel->problem, ERROR_NO_DATA,
			 kernel->anchor_address ? HOST_KALLSYMS " is of another boot"
						: "the recording hides the kernel's address");
}

bool kernel_has_kallsyms(struct kernel *kernel)
{
	const char *given = kernel->locator->options->kallsyms;

	if (once_begin(&kernel->reading)) {
		if (given)
			try_kallsyms(kernel, given);
		else if (!try_embedded_kallsyms(kernel) && !try_stored_kallsyms(kernel))
			try_host_kallsyms(kernel);
		once_end(&kernel->reading);
	}
	return kernel->kallsyms;
}

const char *kernel_kallsyms_path(struct kernel *kernel)
{
	if (kernel->uses_running)
		return HOST_KALLSYMS;
	return kernel_has_kallsyms(kernel) ? kernel->kallsyms_path : NULL;
}

const struct stored *kernel_running_kallsyms(struct kernel *kernel)
{
	if (once_begin(&kernel->reading_running)) {
		struct error err = { 0 };
		const struct stored *list =
			is_running(kernel) && kernel->anchor_address
				? kallsyms_read(&kernel->holder, HOST_KALLSYMS, &err)
				: NULL;

		if (list &&
		    kallsyms_address(list->value, kernel->anchor_symbol) == kernel->anchor_address)
			kernel->running = list;
		notes_keep_exhaustion(kernel->locator->notes, &err);
		once_end(&kernel->reading_running);
	}
	return kernel->running;
}
