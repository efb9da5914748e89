#include "binary/binary.h"

#include "binary/binary_set.h"
#include "binary/kernel.h"
#include "binary/locate.h"

static void locate(struct binary *binary)
{
	if (!once_begin(&binary->locating))
		return;
	switch (binary->identity.kind) {
	case BINARY_FILE:
		locate_file(binary);
		break;
	case BINARY_VDSO:
		locate_vdso(binary);
		break;
	case BINARY_KERNEL:
	case BINARY_MODULE:
		kernel_locate(binary->set->kernel, binary);
		break;
	case BINARY_JIT:
		binary->status = BINARY_MISSING;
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
		once_end(&binary->locating_debug_file);
	}
	return binary->debug_file;
}

bool binary_address(struct binary *binary, uint64_t offset, uint64_t *address)
{
	if (binary_status(binary) != BINARY_FOUND)
		return false;
	if (binary_is_kernel(binary)) {
		*address = binary->identity.load_address + offset;
		return true;
	}
	return binary->image && elf_offset_to_address(binary->image, offset, address);
}

struct bytes binary_code(struct binary *binary, uint64_t address)
{
	const struct elf_file *image = binary_image(binary);

	return image ? elf_bytes_at(image, address) : (struct bytes){ 0 };
}

static void read_elf_symbols(struct binary *binary)
{
	const struct elf_file *debug_file;

	if (!symtab_add_elf(&binary->symbols, binary->image, SHT_SYMTAB)) {
		debug_file = binary_debug_file(binary);
		if (!debug_file || !symtab_add_elf(&binary->symbols, debug_file, SHT_SYMTAB))
			symtab_add_elf(&binary->symbols, binary->image, SHT_DYNSYM);
	}
	symtab_add_plt(&binary->symbols, binary->image);
}

const struct symtab *binary_symbols(struct binary *binary)
{
	if (once_begin(&binary->reading_symbols)) {
		if (binary_image(binary))
			read_elf_symbols(binary);
		else if (binary_is_kernel(binary))
			kernel_add_symbols(binary->set->kernel, binary);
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

	if (mangled[0] != '_')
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
	elf_free(binary->debug_file);
	elf_free(binary->image);
	free(binary->problem);
	free(binary);
}
