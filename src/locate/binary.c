#include "locate/binary.h"

#include "image/elf/container.h"
#include "image/elf/extra_symbols.h"
#include "image/elf/layout.h"
#include "image/go_table.h"
#include "locate/embedded.h"
#include "locate/jit/jit.h"
#include "locate/kernel/kernel_image.h"
#include "locate/locate.h"

/* The binary takes what was found. */
static void settle_without_image(struct binary *binary, struct finding *found)
{
	binary->debug_file = found->debug_file ? found->debug_file : locate_debug_file(binary);
	binary->problem = found->problem;
	if (binary->embedded)
		return;
	binary->status = found->problem ? found->refusal : BINARY_MISSING;
	if (binary->debug_file && !binary->problem)
		binary->problem = must_format("%s has its names, but not its code or unwind tables",
					      binary->debug_file->path);
}

static void locate_elf(struct binary *binary)
{
	struct finding found = { 0 };

	(binary->identity.kind == BINARY_VDSO ? locate_vdso : locate_file)(binary, &found);
	if (!found.image) {
		settle_without_image(binary, &found);
		return;
	}
	binary->image = found.image;
	found.image = NULL;
	finding_free(&found);
}

static void locate(struct binary *binary)
{
	if (!once_begin(&binary->locating))
		return;
	switch (binary->identity.kind) {
	case BINARY_FILE:
	case BINARY_VDSO:
		locate_elf(binary);
		break;
	case BINARY_KERNEL:
	case BINARY_MODULE:
		kernel_locate(binary);
		break;
	case BINARY_JIT:
		if (!binary->embedded)
			jit_locate(binary);
		break;
	case BINARY_BPF:
	case BINARY_NO_FILE:
		break;
	}
	once_end(&binary->locating);
}

enum binary_status binary_status(struct binary *binary)
{
	locate(binary);
	return binary->status;
}

bool binary_was_sought(struct binary *binary)
{
	return once_is_done(&binary->locating);
}

const char *binary_problem(struct binary *binary)
{
	locate(binary);
	return binary->problem;
}

const struct elf_file *binary_image(struct binary *binary)
{
	locate(binary);
	return binary->image;
}

const struct elf_file *binary_debug_file(struct binary *binary)
{
	if (binary_image(binary) && once_begin(&binary->locating_debug_file)) {
		binary->debug_file = locate_debug_file(binary);
		if (binary->debug_file)
			elf_adopt_addresses(binary->debug_file, binary->image);
		else
			binary->has_mini_debug_file =
				(binary->debug_file = elf_open_mini_debug_file(binary->image));
		once_end(&binary->locating_debug_file);
	}
	return binary->debug_file;
}

bool binary_address(struct binary *binary, uint64_t offset, uint64_t *address)
{
	bool is_found = binary_status(binary) == BINARY_FOUND;

	if (binary_is_kernel(binary))
		return is_found && kernel_address(binary, offset, address);
	if (binary->image)
		return elf_offset_to_address(binary->image, offset, address);
	if (!binary->embedded && !binary->jit)
		return binary->debug_file &&
		       elf_original_offset_to_address(binary->debug_file, offset, address);
	*address = binary->embedded ? embedded_address(binary, offset) : offset;
	return true;
}

struct bytes binary_code(struct binary *binary, uint64_t address)
{
	locate(binary);
	if (binary_is_kernel(binary))
		return kernel_code(binary, address);
	if (binary->jit)
		return jitdump_code(&binary->jit->dump, address);
	return binary->image ? elf_bytes_at(binary->image, address) : (struct bytes){ 0 };
}

/* elf may be NULL. */
static bool add_symbol_table(struct binary *binary, const struct elf_file *elf, uint32_t type)
{
	size_t before = binary->symbols.symbols.count;

	if (elf)
		symtab_add_elf(&binary->symbols, elf, type);
	if (elf && binary->image)
		symtab_add_descriptors(&binary->symbols, elf, type, binary->image);
	return binary->symbols.symbols.count > before;
}

static void read_elf_symbols(struct binary *binary)
{
	const struct elf_file *image = binary->image;
	/* MiniDebugInfo leaves out the functions that are exported. */
	bool is_complete = add_symbol_table(binary, image, SHT_SYMTAB) ||
			   (add_symbol_table(binary, binary_debug_file(binary), SHT_SYMTAB) &&
			    !binary->has_mini_debug_file);

	if (!is_complete && binary->embedded && !binary_is_kernel(binary))
		embedded_add_symbols(binary, 0);
	if (!image)
		return;
	if (!is_complete && !add_symbol_table(binary, image, SHT_DYNSYM))
		symtab_add_sectionless(&binary->symbols, image);
	if (binary->identity.kind == BINARY_MODULE) {
		symtab_add_imports(&binary->imports, image);
		symtab_seal(&binary->imports);
		binary->symbols.outside = &binary->imports;
	}
	if (!is_complete)
		symtab_add_go(&binary->symbols, image);
	symtab_add_plt(&binary->symbols, image);
	symtab_add_mips_stubs(&binary->symbols, image);
}

const struct symtab *binary_symbols(struct binary *binary)
{
	if (once_begin(&binary->reading_symbols)) {
		locate(binary);
		if (!binary_is_kernel(binary) || !kernel_add_symbols(binary))
			read_elf_symbols(binary);
		binary->symbols.labels_are_functions = binary->identity.kind == BINARY_KERNEL;
		symtab_seal(&binary->symbols);
		once_end(&binary->reading_symbols);
	}
	return &binary->symbols;
}

static bool is_in_code(const struct elf_file *elf, uint64_t address)
{
	for (size_t i = 0; i < elf->section_count; i++) {
		if ((elf->sections[i].flags & SHF_EXECINSTR) &&
		    address - elf->sections[i].address < elf->sections[i].size)
			return true;
	}
	return false;
}

const struct symbol *binary_find_variable(struct binary *binary, uint64_t address)
{
	const struct elf_file *image = binary_image(binary);

	if (!image || is_in_code(image, address))
		return NULL;
	if (once_begin(&binary->reading_variables)) {
		const struct elf_file *debug_file = binary_debug_file(binary);

		if (!symtab_add_elf_data(&binary->variables, debug_file ? debug_file : image,
					 SHT_SYMTAB))
			symtab_add_elf_data(&binary->variables, image, SHT_DYNSYM);
		symtab_seal(&binary->variables);
		once_end(&binary->reading_variables);
	}
	return symtab_find(&binary->variables, address);
}

const char *binary_display_name(struct binary *binary, const char *mangled)
{
	char *name, *fresh;

	if (!may_be_mangled(mangled))
		return mangled;
	pthread_mutex_lock(&binary->demangled_lock);
	name = table_get(&binary->demangled, (uintptr_t)mangled);
	pthread_mutex_unlock(&binary->demangled_lock);
	if (name)
		return name;

	fresh = demangle(mangled, binary->set->options.demangling);
	if (!fresh)
		return mangled;
	pthread_mutex_lock(&binary->demangled_lock);
	name = table_get(&binary->demangled, (uintptr_t)mangled);
	if (name)
		free(fresh);
	else
		table_put(&binary->demangled, (uintptr_t)mangled, name = fresh);
	pthread_mutex_unlock(&binary->demangled_lock);
	return name;
}

void binary_free(struct binary *binary)
{
	binary_close_lines(binary);
	table_for_each(slot, &binary->demangled)
		free(slot->item);
	table_free(&binary->demangled);
	symtab_free(&binary->symbols);
	symtab_free(&binary->variables);
	symtab_free(&binary->imports);
	elf_free(binary->debug_file);
	if (binary->kernel_image)
		kernel_image_free(binary->kernel_image);
	else
		elf_free(binary->image);
	jit_file_free(binary->jit);
	free(binary->problem);
	free(binary);
}
