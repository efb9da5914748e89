#include "locate/locator.h"

#include "locate/places/host.h"

/* symfs may be NULL. */
static void add_root(struct locator *locator, const char *symfs)
{
	if (!symfs)
		return;
	vector_push(&locator->roots, symfs);
	vector_push(&locator->caches, must_format("%s/.debug", symfs));
}

void locator_start(struct locator *locator)
{
	const struct lookup_options *options = locator->options;
	const struct recording_info *recording = locator->recording;

	locator->store = options->store ? options->store : image_store_new(0);
	locator->holder.store = locator->store;
	add_root(locator, options->symfs);
	add_root(locator, options->second_symfs);
	if (options->cache)
		vector_push(&locator->caches, must_strdup(options->cache));
	locator->is_local = host_made_recording(recording);
	if (recording && !recording->is_packed &&
	    (recording->is_directory || file_is_regular(recording->path)))
		locator->history.path = must_strdup(recording->path);
	locator->history.notes = locator->notes;
}

void locator_free(struct locator *locator)
{
	holder_release(&locator->holder);
	if (!locator->options->store)
		image_store_free(locator->store);
	vector_for_each(cache, &locator->caches)
		free(*cache);
	vector_free(&locator->caches);
	vector_free(&locator->roots);
	demangled_names_free(&locator->names);
	passing_lines_free(&locator->injected_lines);
	history_free(&locator->history);
}

bool locator_can_run(const struct locator *locator, const struct elf_file *elf)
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
