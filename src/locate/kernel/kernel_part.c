#include "locate/kernel/kernel_part.h"

#include <inttypes.h>

#include "base/clock.h"
#include "locate/bpf_code.h"
#include "locate/embedded.h"
#include "locate/kernel/kernel_image.h"
#include "locate/kernel/kernel_listing.h"
#include "locate/kernel/kernel_snapshot.h"

struct kernel_part {
	struct kernel *kernel;
	const struct sought *sought;
	struct once locating_image;
	struct kernel_image image;
	bool uses_image;
	struct symtab recorded_symbols;
	struct once reading_variables;
	struct symtab variables;
};

/* How a table of kallsyms becomes a part's symbols. */
struct listed_symbols {
	const struct symtab *listed;
	uint64_t shift;
	const struct symtab *core; /* What a module calls; NULL for the core itself. */
};

struct kernel_part *kernel_part_new(struct kernel *kernel, const struct sought *sought)
{
	struct kernel_part *part = NEW(struct kernel_part);

	part->kernel = kernel;
	part->sought = sought;
	if (sought->identity->kind == BINARY_MODULE)
		vector_push(&kernel->module_addresses, sought->identity->load_address);
	return part;
}

void kernel_part_free(struct kernel_part *part)
{
	if (!part)
		return;
	kernel_image_free(&part->image);
	symtab_free(&part->recorded_symbols);
	symtab_free(&part->variables);
	free(part);
}

struct kernel *kernel_part_kernel(const struct kernel_part *part)
{
	return part->kernel;
}

static const struct kernel_image *image_of(struct kernel_part *part)
{
	if (once_begin(&part->locating_image)) {
		kernel_image_find(part->kernel, part->sought, &part->image);
		once_end(&part->locating_image);
	}
	return &part->image;
}

static bool has_embedded_names(const struct kernel_part *part)
{
	return part->sought->embedded && part->sought->embedded->symbols.count;
}

static bool has_listed_names(const struct kernel_part *part)
{
	return has_embedded_names(part) || kernel_listing_of(part->kernel, part->sought).symbols;
}

static bool may_have_stale_names(const struct kernel_part *part)
{
	return !has_embedded_names(part) &&
	       kernel_listing_of(part->kernel, part->sought).may_be_stale;
}

/* A module that came with the kernel has only one build. */
bool kernel_part_is_doubtful(struct kernel_part *part)
{
	const struct recording_info *recording = part->sought->locator->recording;
	uint64_t seconds = (recording->last_sample_time - recording->first_sample_time) /
			   NANOSECONDS_PER_SECOND;
	struct stat status;

	return !part->uses_image && may_have_stale_names(part) &&
	       !strstr(part->sought->identity->path, "/kernel/") &&
	       file_status(part->kernel->kallsyms_path, &status) &&
	       status.st_mtime + 1 < recording->modified_at - (int64_t)seconds;
}

bool kernel_part_needs_image(struct kernel_part *part)
{
	return part->sought->locator->options->vmlinux || !has_listed_names(part) ||
	       may_have_stale_names(part);
}

enum binary_status kernel_part_locate(struct kernel_part *part, struct image **image,
				      char **problem)
{
	const struct lookup_options *options = part->sought->locator->options;
	const struct kernel *kernel = part->kernel;

	if (!options->wants_kernel_lines && !kernel_part_needs_image(part))
		return BINARY_FOUND;
	*image = image_of(part)->file;
	part->uses_image = *image;
	if (*image || has_listed_names(part))
		return BINARY_FOUND;
	if (!kernel->kallsyms && kernel->problem.message[0])
		*problem = must_strdup(kernel->problem.message);
	else if (part->image.problem)
		*problem = must_strdup(part->image.problem);
	else if (kernel->kallsyms && kallsyms_module(kernel->kallsyms, part->sought->name))
		*problem = must_strdup(
			"the kallsyms at hand is of another boot, or of another load of it");
	return part->image.problem ? part->image.refusal : BINARY_MISSING;
}

bool kernel_part_address(struct kernel_part *part, uint64_t offset, uint64_t *address)
{
	if (part->uses_image)
		return kernel_image_address(&part->image, offset, address);
	*address = has_embedded_names(part) ? embedded_address(part->sought, offset)
					    : part->sought->identity->load_address + offset;
	return true;
}

struct bytes kernel_part_code(struct kernel_part *part, uint64_t address)
{
	const struct binary_identity *identity = part->sought->identity;
	uint64_t offset = address - identity->load_address, linked;
	struct bytes code = { 0 };

	if (part->uses_image && !kernel_image_offset(&part->image, address, &offset))
		return code;
	if (!part->uses_image && has_embedded_names(part))
		offset = address - embedded_address(part->sought, 0);
	if (identity->kind == BINARY_BPF)
		code = bpf_recorded_code(part->sought->locator->recording, address);
	else if (image_of(part)->file && kernel_image_address(&part->image, offset, &linked))
		code = elf_bytes_at(image_elf(part->image.file), linked);
	return code.size ? code : kernel_memory(part->kernel, identity->load_address + offset);
}

static void *move_listed(void *context, size_t *size)
{
	const struct listed_symbols *how = context;
	const struct symtab *listed = how->listed;
	struct symtab *tab = NEW(struct symtab);

	vector_reserve(&tab->symbols, listed->symbols.count);
	vector_for_each(symbol, &listed->symbols) {
		struct symbol *moved = &tab->symbols.items[tab->symbols.count];

		*moved = *symbol;
		moved->start += how->shift;
		moved->end += how->shift;
		/* Of aliases, perf shows the last that kallsyms lists. */
		tab->symbols.count +=
			symbol == vector_last(&listed->symbols) || symbol[1].start != symbol->start;
	}
	tab->outside = how->core;
	tab->labels_are_functions = !how->core;
	symtab_seal(tab);
	*size = listed->symbols.count * sizeof(struct symbol);
	return tab;
}

static void free_moved(void *tab)
{
	symtab_free(tab);
	free(tab);
}

static const struct symtab *listed_symbols(struct kernel_part *part, uint64_t image_slide)
{
	static const struct recipe recipe = { move_listed, free_moved };
	struct kernel *kernel = part->kernel;
	struct kernel_listing listing = kernel_listing_of(kernel, part->sought);
	struct listed_symbols how = { .listed = listing.symbols };
	AUTO_FREE char *key = NULL;

	if (!how.listed)
		return NULL;
	how.shift = listing.slide - image_slide;
	if (part->sought->identity->kind == BINARY_MODULE)
		how.core = &listing.kallsyms->core;
	key = must_format("%zu %p %" PRIx64, listing.number, (const void *)how.listed, how.shift);
	return holder_get(&kernel->holder, &recipe, key, &how)->value;
}

const struct symtab *kernel_part_variables(struct kernel_part *part)
{
	struct kernel *kernel = part->kernel;

	if (once_begin(&part->reading_variables)) {
		if (kernel_has_kallsyms(kernel) && kernel->kallsyms_path)
			kallsyms_add_variables(kernel->kallsyms_path,
					       kernel->slide -
						       (part->uses_image ? part->image.slide : 0),
					       &part->variables);
		symtab_seal(&part->variables);
		once_end(&part->reading_variables);
	}
	return &part->variables;
}

/* A vmlinux that we found ourselves does not change names, so that all commands agree on them. */
static bool takes_image_names(const struct kernel_part *part)
{
	return part->uses_image &&
	       (part->sought->identity->kind == BINARY_MODULE ||
		(part->sought->locator->options->vmlinux &&
		 elf_find_section_of_type(image_elf(part->image.file), SHT_SYMTAB)));
}

const struct symtab *kernel_part_symbols(struct kernel_part *part)
{
	const struct binary_identity *identity = part->sought->identity;
	uint64_t image_slide = part->uses_image ? part->image.slide : 0;
	struct symtab *tab = &part->recorded_symbols;

	if (takes_image_names(part))
		return NULL;
	if (identity->kind == BINARY_BPF)
		vector_push(&tab->symbols,
			    (struct symbol){ .start = identity->load_address,
					     .end = identity->load_address + identity->size,
					     .name = identity->path });
	else if (has_embedded_names(part))
		embedded_add_symbols(part->sought->embedded, image_slide, tab);
	else
		return listed_symbols(part, image_slide);
	symtab_seal(tab);
	return tab;
}
