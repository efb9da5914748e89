#include "locate/kernel/kernel_snapshot.h"

#include <dirent.h>

#include "locate/cache.h"
#include "locate/host.h"
#include "locate/search.h"

#define HOST_KALLSYMS "/proc/kallsyms"
#define SMALLEST_PAGE 4096

static bool is_of_recorded_boot(const struct kernel *kernel, const char *folder)
{
	AUTO_FREE char *path = must_format("%s/kallsyms", folder);
	struct kallsyms kallsyms = { 0 };
	struct error ignored;
	bool is_same = file_is_regular(path) && text_file_read(path, &kallsyms.text, &ignored) &&
		       kallsyms_parse(&kallsyms, path, &ignored) &&
		       kallsyms_address(&kallsyms, kernel->anchor_symbol) == kernel->anchor_address;

	kallsyms_free(&kallsyms);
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
	const char *folder = kernel->set->recording->kcore_directory;
	AUTO_FREE char *path = NULL;
	struct error err;

	if (!once_begin(&kernel->opening_kcore))
		return;
	vector_for_each(cache, &kernel->set->caches) {
		if (!folder && kernel->build_id.size && kernel->anchor_address)
			folder = kernel->kcore_folder = find_cached_kcore(kernel, *cache);
	}
	if (folder) {
		path = must_format("%s/kcore", folder);
		if (!elf_open(path, &kernel->kcore, &err))
			notes_add(kernel->set->notes, "%s; give the kernel's code with -k VMLINUX",
				  err.message);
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

static bool parse_kallsyms(struct kernel *kernel, const char *name)
{
	uint64_t anchor = 0;

	if (!kallsyms_parse(&kernel->kallsyms, name, &kernel->problem)) {
		kallsyms_free(&kernel->kallsyms);
		return false;
	}
	if (kernel->anchor_address)
		anchor = kallsyms_address(&kernel->kallsyms, kernel->anchor_symbol);
	kernel->slide = anchor ? kernel->anchor_address - anchor : 0;
	return true;
}

static bool read_kallsyms(struct kernel *kernel, const char *path)
{
	return text_file_read(path, &kernel->kallsyms.text, &kernel->problem) &&
	       parse_kallsyms(kernel, path);
}

/* path may be NULL. */
static bool try_kallsyms(struct kernel *kernel, const char *path)
{
	if (!path || !read_kallsyms(kernel, path))
		return false;
	kernel->kallsyms_path = must_strdup(path);
	return true;
}

static bool try_embedded_kallsyms(struct kernel *kernel)
{
	const struct recording_info *recording = kernel->set->recording;
	struct bytes text = recording->embedded_kallsyms;

	if (recording->kcore_directory) {
		AUTO_FREE char *path = must_format("%s/kallsyms", recording->kcore_directory);

		return read_kallsyms(kernel, path);
	}
	if (text.size)
		text.size = strnlen((const char *)text.data, text.size);
	return text.size &&
	       text_file_copy(recording->path, text, &kernel->kallsyms.text, &kernel->problem) &&
	       parse_kallsyms(kernel, recording->path);
}

static bool try_stored_kallsyms(struct kernel *kernel)
{
	AUTO_PATHS struct path_list list = { 0 };

	search_caches(&list, kernel->set, &kernel->build_id, CACHED_KALLSYMS);
	if (!kernel->set->recording->kcore_directory && kernel_cached_kcore(kernel))
		path_list_add(&list, "%s/kallsyms", kernel->kcore_folder);
	vector_for_each(root, &kernel->set->roots)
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
	    kallsyms_address(&kernel->kallsyms, "_etext") == kernel->text_end) {
		kernel->kallsyms_path = must_strdup(HOST_KALLSYMS);
		return true;
	}
	kallsyms_free(&kernel->kallsyms);
	kernel->slide = 0;
	kernel->problem.message[0] = '\0';
	return false;
}

static bool try_host_kallsyms(struct kernel *kernel)
{
	struct build_id running = host_kernel_build_id();
	bool is_same_kernel = kernel->build_id.size ? build_id_equals(&kernel->build_id, &running)
						    : host_made_recording(kernel->set->recording);

	if (!kernel->build_id.size && !kernel->set->recording->os_release)
		return try_host_kallsyms_by_bounds(kernel);
	if (!is_same_kernel || !try_kallsyms(kernel, HOST_KALLSYMS))
		return false;
	if (kernel->anchor_address && !kernel->slide)
		return true;
	kallsyms_free(&kernel->kallsyms);
	return error_set(&kernel->problem, ERROR_NO_DATA,
			 kernel->anchor_address ? HOST_KALLSYMS " is of another boot"
						: "the recording hides the kernel's address");
}

static bool has_kallsyms(struct kernel *kernel)
{
	const char *given = kernel->set->options.kallsyms;

	if (once_begin(&kernel->reading)) {
		kernel->has_kallsyms = given ? try_kallsyms(kernel, given)
					     : try_embedded_kallsyms(kernel) ||
						       try_stored_kallsyms(kernel) ||
						       try_host_kallsyms(kernel);
		once_end(&kernel->reading);
	}
	return kernel->has_kallsyms;
}

const char *kernel_kallsyms_path(struct kernel *kernel)
{
	return has_kallsyms(kernel) ? kernel->kallsyms_path : NULL;
}

const struct symtab *kernel_listed_symbols(const struct binary *binary)
{
	struct kernel *kernel = binary->set->kernel;
	const struct kallsyms_module *module;

	if (!has_kallsyms(kernel))
		return NULL;
	if (binary->identity.kind == BINARY_KERNEL)
		return &kernel->kallsyms.core;
	module = kallsyms_module(&kernel->kallsyms, binary->name);
	return module && !kernel->slide ? &module->symbols : NULL;
}
