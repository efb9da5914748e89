#include "locate/kernel/kernel_image.h"

#include "image/elf/extra_symbols.h"
#include "locate/kernel/kernel_listing.h"
#include "locate/places/cache.h"
#include "locate/places/host.h"
#include "locate/symdir/choice.h"

static void add_usual_places(struct path_list *list, const char *root, const char *release)
{
	path_list_add(list, "%s/usr/lib/debug/boot/vmlinux-%s", root, release);
	path_list_add(list, "%s/usr/lib/debug/boot/vmlinux-%s.debug", root, release);
	path_list_add(list, "%s/usr/lib/debug/lib/modules/%s/vmlinux", root, release);
	path_list_add(list, "%s/boot/vmlinux-%s", root, release);
	path_list_add(list, "%s/lib/modules/%s/build/vmlinux", root, release);
}

static void find_vmlinux(const struct sought *sought, struct located *found)
{
	struct locator *locator = sought->locator;
	const struct build_id *id = &sought->identity->build_id;
	const char *release = locator->recording->os_release;
	AUTO_PATHS struct path_list list = { 0 };

	if (locator->options->ignores_vmlinux)
		return;
	if (locator->options->vmlinux) {
		path_list_add(&list, "%s", locator->options->vmlinux);
		locate_among(sought, &list, found);
		if (found->problem)
			notes_add(locator->notes,
				  "-k is not used, as %s; give the vmlinux that ran%s%s",
				  found->problem, id->size ? ", with build id " : "",
				  build_id_format(id).hex);
		return;
	}
	search_caches(&list, locator, id, CACHED_ELF);
	search_symfs(&list, locator, "/boot/vmlinux");
	vector_for_each(root, &locator->roots) {
		if (release)
			add_usual_places(&list, *root, release);
	}
	if (release && (id->size || host_made_recording(locator->recording)))
		add_usual_places(&list, "", release);
	if (id->size)
		path_list_add(&list, "vmlinux");
	locate_among(sought, &list, found);
	locate_in_symdirs(sought, "vmlinux", found);
	if (!found->image && !found->debug_file)
		found->debug_file = locate_debug_file_by_id(locator, id);
}

static void add_module_forms(struct path_list *list, const struct locator *locator,
			     const char *stem)
{
	static const char *const suffixes[] = { ".ko", ".ko.xz", ".ko.zst", ".ko.gz" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		AUTO_FREE char *path = must_format("%s%s", stem, suffixes[i]);

		search_symfs(list, locator, path);
	}
}

static void find_module(const struct sought *sought, struct located *found)
{
	const struct locator *locator = sought->locator;
	const struct binary_identity *identity = sought->identity;
	/* A module that perf did not find in /lib/modules is "[name]". */
	AUTO_FREE char *stem = must_strdup(identity->path + (identity->path[0] == '['));
	char *suffix = strstr(path_base_name(stem), identity->path[0] == '[' ? "]" : ".ko");
	AUTO_FREE char *name = NULL;
	AUTO_PATHS struct path_list list = { 0 };

	if (suffix)
		*suffix = '\0';
	search_caches(&list, locator, &identity->build_id, CACHED_ELF);
	search_symfs(&list, locator, identity->path);
	add_module_forms(&list, locator, stem);
	if (identity->build_id.size || host_made_recording(locator->recording))
		path_list_add(&list, "%s", identity->path);
	locate_among(sought, &list, found);
	name = must_format("%s.ko", path_base_name(stem));
	locate_in_symdirs(sought, name, found);
	locate_by_download(sought, found);
	if (!found->image && !found->debug_file)
		found->debug_file = locate_debug_file(sought, NULL);
}

static uint64_t linked_address(const struct elf_file *elf, const char *symbol)
{
	uint64_t address = elf_symbol_address(elf, symbol);
	const struct elf_section *section = NULL;

	if (address)
		return address;
	/* A stripped kernel still shows where its code begins. */
	if (string_equals(symbol, "_text"))
		section = elf_find_section(elf, ".head.text");
	if (!section || !elf_find_section(elf, ".text") ||
	    section->address > elf_find_section(elf, ".text")->address)
		section = elf_find_section(elf, ".text");
	return section ? section->address : 0;
}

static uint64_t find_slide(struct kernel *kernel, const struct sought *sought,
			   const struct elf_file *elf)
{
	uint64_t listed;

	if (kernel->anchor_address && *kernel->anchor_symbol)
		return kernel->anchor_address - linked_address(elf, kernel->anchor_symbol);
	listed = kernel_listing_of(kernel, sought).symbols
			 ? kallsyms_address(kernel->kallsyms, "_stext")
			 : 0;
	if (listed)
		return listed - linked_address(elf, "_stext");
	if (sought->embedded && sought->embedded->symbols.count) {
		const struct embedded_symbol *known = sought->embedded->symbols.items;
		uint64_t linked = elf_symbol_address(elf, known->name);

		return linked ? known->address - linked : 0;
	}
	return 0;
}

/* The kernel sizes these while loading, by its version, its options and the CPU's errata. */
static bool is_room_for_stubs(const struct elf_section *section)
{
	return string_starts_with(section->name, ".plt") ||
	       string_equals(section->name, ".stubs") ||
	       string_ends_with(section->name, ".ftrace_trampoline");
}

/* The kernel packs the code that outlasts initialisation in the order of the file. */
static void place_sections(struct kernel_image *image)
{
	bool follows_stubs = false;
	uint64_t offset = 0;

	for (size_t i = 0; i < image_elf(image->file)->section_count; i++) {
		const struct elf_section *section = &image_elf(image->file)->sections[i];

		if (!(section->flags & SHF_ALLOC) || !(section->flags & SHF_EXECINSTR) ||
		    string_starts_with(section->name, ".init"))
			continue;
		follows_stubs |= is_room_for_stubs(section);
		offset += -offset % MAX(section->alignment, 1);
		vector_push(&image->sections,
			    (struct placed_section){ offset, .section = section,
						     .follows_stubs = follows_stubs });
		offset += section->size;
	}
}

static bool has_name(const void *item, const void *name)
{
	return string_equals(((const struct symbol *)item)->name, name);
}

static void index_unique_names(const struct symtab *tab, struct table *out)
{
	struct string_set seen = { 0 };

	vector_for_each(symbol, &tab->symbols) {
		uint64_t hash = hash_string(symbol->name);
		void *namesake = table_find(out, hash, has_name, symbol->name);

		if (namesake)
			table_remove(out, hash, namesake);
		else if (!string_set_has(&seen, symbol->name))
			table_insert(out, hash, symbol);
		string_set_add(&seen, symbol->name);
	}
	string_set_free(&seen);
}

static void correct_places(struct kernel_image *image, const struct kernel_listing *listing,
			   uint64_t base)
{
	struct symtab own = { 0 };
	struct table by_name = { 0 };

	index_unique_names(listing->symbols, &by_name);
	symtab_add_elf(&own, image_elf(image->file), SHT_SYMTAB);
	vector_for_each(symbol, &own.symbols) {
		const struct symbol *loaded =
			table_find(&by_name, hash_string(symbol->name), has_name, symbol->name);

		vector_for_each(placed, &image->sections) {
			uint64_t inside = symbol->start - placed->section->address;

			if (loaded && !placed->is_confirmed && inside < placed->section->size &&
			    (placed->follows_stubs || !listing->may_be_stale)) {
				placed->offset = loaded->start - base - inside;
				placed->is_confirmed = true;
			}
		}
	}
	table_free(&by_name);
	symtab_free(&own);
}

static void drop_unknown_places(struct kernel_image *image)
{
	size_t kept = 0;

	vector_for_each(placed, &image->sections) {
		if (placed->section->size && (placed->is_confirmed || !placed->follows_stubs))
			image->sections.items[kept++] = *placed;
	}
	image->sections.count = kept;
	if (kept)
		return;
	free(image->problem);
	image->problem = must_format("%s does not tell where the kernel put its code",
				     image_elf(image->file)->path);
	image->refusal = BINARY_MISSING;
	image_close(image->file);
	image->file = NULL;
}

static void place_image(struct kernel *kernel, const struct sought *sought,
			struct kernel_image *image)
{
	struct kernel_listing listing;

	if (sought->identity->kind == BINARY_KERNEL) {
		image->slide = find_slide(kernel, sought, image_elf(image->file));
		return;
	}
	place_sections(image);
	listing = kernel_listing_of(kernel, sought);
	if (listing.symbols)
		correct_places(image, &listing, sought->identity->load_address);
	drop_unknown_places(image);
}

void kernel_image_find(struct kernel *kernel, const struct sought *sought,
		       struct kernel_image *image)
{
	struct located found = { 0 };

	(sought->identity->kind == BINARY_KERNEL ? find_vmlinux : find_module)(sought, &found);
	image->file = found.image ? found.image : found.debug_file;
	image->refusal = found.refusal;
	image->problem = found.problem;
	if (found.image)
		image_close(found.debug_file);
	if (image->file)
		place_image(kernel, sought, image);
}

void kernel_image_free(struct kernel_image *image)
{
	image_close(image->file);
	vector_free(&image->sections);
	free(image->problem);
}

bool kernel_image_address(const struct kernel_image *image, uint64_t offset, uint64_t *address)
{
	const struct placed_section *best = NULL;

	vector_for_each(placed, &image->sections) {
		if (offset - placed->offset < placed->section->size &&
		    (!best || !best->is_confirmed))
			best = placed;
	}
	*address = best ? best->section->address + (offset - best->offset) : offset - image->slide;
	return best || image_elf(image->file)->type != ET_REL;
}

bool kernel_image_offset(const struct kernel_image *image, uint64_t address, uint64_t *offset)
{
	vector_for_each(placed, &image->sections) {
		if (address - placed->section->address < placed->section->size) {
			*offset = placed->offset + (address - placed->section->address);
			return true;
		}
	}
	*offset = address + image->slide;
	return image_elf(image->file)->type != ET_REL;
}
