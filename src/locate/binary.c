#include "locate/binary.h"

#include "image/elf/layout.h"
#include "image/folding.h"
#include "image/image_symbols.h"
#include "locate/binary_state.h"
#include "locate/embedded.h"
#include "locate/evidence/which_file.h"
#include "locate/places/android.h"
#include "locate/places/vdso.h"

/* The state takes what was found. */
static void settle_without_image(struct binary_state *state, struct located *found)
{
	/* The build id of a file that is ruled out would find that file's debug data. */
	state->debug_file = found->debug_file || found->is_ruled_out
				    ? found->debug_file
				    : locate_debug_file(&state->sought, NULL);
	state->problem = found->problem;
	/* The recording has names for it, so only a file that was meant for it is worth a word. */
	if (state->sought.embedded) {
		if (found->refusal == BINARY_MISSING) {
			free(state->problem);
			state->problem = NULL;
		}
		return;
	}
	state->status = found->problem ? found->refusal : BINARY_MISSING;
	if (state->debug_file && !state->problem)
		state->problem = must_format("%s has its names, but not its code or unwind tables",
					     image_elf(state->debug_file)->path);
}

static void locate_elf(struct binary_state *state)
{
	bool is_vdso = state->sought.identity->kind == BINARY_VDSO;
	struct located found = { 0 };

	(is_vdso ? locate_vdso : locate_file)(&state->sought, &found);
	state->evidence.is_proven = found.is_proven;
	state->evidence.is_ruled_out = found.is_ruled_out;
	state->evidence.sign = found.sign;
	if (!found.image) {
		settle_without_image(state, &found);
		return;
	}
	state->image = found.image;
	found.image = NULL;
	located_free(&found);
}

static struct binary_state *locate(struct binary *binary)
{
	struct binary_state *state = binary->state;

	if (!once_begin(&state->locating))
		return state;
	switch (binary->identity.kind) {
	case BINARY_FILE:
	case BINARY_VDSO:
		if (binary->identity.java_code != EXECUTION_INTERPRETED)
			locate_elf(state);
		break;
	case BINARY_KERNEL:
	case BINARY_MODULE:
		state->status =
			kernel_part_locate(state->kernel_part, &state->image, &state->problem);
		break;
	case BINARY_JIT:
		if (!state->sought.embedded)
			state->status =
				binary->identity.java_code == EXECUTION_JIT
					? BINARY_MISSING
					: jit_locate(&state->sought, &state->jit, &state->problem);
		break;
	case BINARY_BPF:
	case BINARY_NO_FILE:
		break;
	}
	once_end(&state->locating);
	return state;
}

enum binary_status binary_status(struct binary *binary)
{
	return binary->packed ? binary->packed->status : locate(binary)->status;
}

bool binary_was_sought(struct binary *binary)
{
	return binary->packed ? binary->packed->was_sought : once_is_done(&binary->state->locating);
}

const char *binary_problem(struct binary *binary)
{
	return binary->packed ? binary->packed->problem : locate(binary)->problem;
}

bool binary_is_ruled_out(struct binary *binary)
{
	return binary->packed ? binary->packed->is_ruled_out
			      : locate(binary)->evidence.is_ruled_out;
}

char *binary_doubt(struct binary *binary, const char **remedy)
{
	const struct binary_state *state;

	if (binary->packed) {
		*remedy = binary->packed->doubt_remedy;
		return binary->packed->doubt ? must_strdup(binary->packed->doubt) : NULL;
	}
	state = locate(binary);
	if (binary->identity.kind == BINARY_KERNEL)
		return doubt_kallsyms(kernel_part_kernel(state->kernel_part), remedy);
	if (binary->identity.kind == BINARY_MODULE)
		return doubt_module(state->kernel_part, binary->name, remedy);
	if (state->jit)
		return doubt_jit_map(&state->sought, &state->evidence, remedy);
	if (!state->image || binary->identity.kind != BINARY_FILE)
		return NULL;
	return doubt_file(&state->sought, &state->evidence, image_elf(state->image), remedy);
}

uint64_t binary_base_address(struct binary *binary)
{
	const struct elf_segment *first = NULL;
	const struct elf_file *elf;

	if (binary->packed)
		return binary->packed->base_address;
	if (binary_is_kernel(binary) || !binary_was_sought(binary))
		return 0;
	elf = image_elf(binary->state->image ?: binary->state->debug_file);
	if (elf)
		first = elf_find_segment(elf, PT_LOAD);
	return first ? first->address : 0;
}

bool binary_is_go(struct binary *binary)
{
	if (binary->packed)
		return binary->packed->is_go;
	return binary_image(binary) && elf_is_go(binary_image(binary));
}

bool binary_is_rust(struct binary *binary)
{
	if (binary->packed)
		return binary->packed->is_rust;
	return binary_image(binary) && elf_was_made_by(binary_image(binary), "rustc version");
}

bool binary_may_have_folded_code(struct binary *binary)
{
	struct binary_state *state = binary->state;

	if (binary->packed)
		return binary->packed->has_folded_code;
	if (binary->identity.kind == BINARY_FILE && once_begin(&state->reading_linker)) {
		const struct elf_file *elf = binary_image(binary);

		/* Distributions strip the linker's signature along with the symbols. */
		if (elf && !elf_find_section(elf, ".comment") && !folding_is_possible(elf))
			elf = binary_debug_file(binary);
		state->may_have_folded_code = elf && folding_is_possible(elf);
		once_end(&state->reading_linker);
	}
	return state->may_have_folded_code;
}

bool binary_has_lines_on_request(struct binary *binary)
{
	if (binary->packed)
		return binary->packed->has_lines_on_request;
	return binary->state->kernel_part && binary_image(binary) &&
	       !kernel_part_needs_image(binary->state->kernel_part);
}

struct image *binary_shared_image(struct binary *binary)
{
	return locate(binary)->image;
}

struct image *binary_shared_debug_file(struct binary *binary)
{
	struct binary_state *state = locate(binary);

	if (state->image && !binary->is_generated && once_begin(&state->locating_debug_file)) {
		state->debug_file = locate_debug_file(&state->sought, state->image);
		if (!state->debug_file)
			state->debug_file = image_open_mini_debug_file(state->image);
		elf_note_lack_of_memory(image_elf(state->image), state->sought.locator->notes);
		once_end(&state->locating_debug_file);
	}
	return state->debug_file;
}

const struct elf_file *binary_image(struct binary *binary)
{
	return image_elf(binary_shared_image(binary));
}

const struct elf_file *binary_debug_file(struct binary *binary)
{
	return image_elf(binary_shared_debug_file(binary));
}

const struct jitdump *binary_jitdump(struct binary *binary)
{
	return binary->identity.is_jitdump && locate(binary)->jit ? &binary->state->jit->dump
								  : NULL;
}

struct bytes binary_jit_file(struct binary *binary)
{
	return locate(binary)->jit ? binary->state->jit->file.bytes : (struct bytes){ 0 };
}

bool binary_address(struct binary *binary, uint64_t offset, uint64_t *address)
{
	const struct binary_state *state = locate(binary);

	if (state->kernel_part)
		return state->status == BINARY_FOUND &&
		       kernel_part_address(state->kernel_part, offset, address);
	if (state->image)
		return elf_offset_to_address(image_elf(state->image), offset, address);
	if (!state->sought.embedded && !state->jit)
		return state->debug_file && elf_original_offset_to_address(
						    image_elf(state->debug_file), offset, address);
	*address = state->sought.embedded ? embedded_address(&state->sought, offset) : offset;
	return true;
}

/*
 * A build id fixes a file's addresses. Those of a kernel move at each boot, and a file without a
 * recorded id may have been rebuilt, which its own id or the extent of its symbols shows.
 */
static uint64_t edition_on_disk(struct binary *binary)
{
	const struct symtab *table = binary_symbols(binary);
	const struct elf_file *file = binary_image(binary);
	uint64_t edition = hash_combine(binary->identity.load_address, locate(binary)->status);

	if ((binary->identity.build_id.size && !binary_is_kernel(binary)) || !table->symbols.count)
		return edition;
	if (binary->identity.kind == BINARY_FILE && file)
		edition =
			hash_combine(edition, hash_bytes(&file->build_id, sizeof(file->build_id)));
	edition = hash_combine(edition, table->symbols.count);
	edition = hash_combine(edition, table->symbols.items[0].start);
	return hash_combine(edition, vector_last(&table->symbols)->start);
}

uint64_t binary_edition(struct binary *binary)
{
	/* Its pieces are one binary to the user. */
	if (binary->identity.java_code == EXECUTION_JIT)
		return 0;
	return binary->packed ? binary->packed->edition : edition_on_disk(binary);
}

struct bytes binary_code(struct binary *binary, uint64_t address)
{
	const struct binary_state *state = locate(binary);

	/* A pack's addresses mean nothing in another edition. */
	if (binary->packed && binary->packed->edition != edition_on_disk(binary))
		return (struct bytes){ 0 };
	if (state->kernel_part)
		return kernel_part_code(state->kernel_part, address);
	if (state->jit)
		return jitdump_code(&state->jit->dump, address);
	return state->image ? elf_bytes_at(image_elf(state->image), address) : (struct bytes){ 0 };
}

static enum image_role role_of(const struct binary *binary)
{
	return binary->identity.kind == BINARY_KERNEL	? IMAGE_KERNEL
	       : binary->identity.kind == BINARY_MODULE ? IMAGE_MODULE
							: IMAGE_PROGRAM;
}

/* NULL if there are none. */
static const struct symtab *find_symbols(struct binary *binary)
{
	struct binary_state *state = locate(binary);
	struct symbol_sources sources = { state->image, .role = role_of(binary) };
	const struct symtab *symbols = NULL;

	if (state->jit)
		return &state->jit->symbols;
	if (state->kernel_part)
		symbols = kernel_part_symbols(state->kernel_part);
	if (!symbols && state->image)
		symbols = image_own_functions(state->image, sources.role);
	if (symbols)
		return symbols;
	sources.debug_file = binary_shared_debug_file(binary);
	if (!state->sought.embedded || state->kernel_part)
		return image_stripped_functions(&sources);
	state->recorded_symbols = NEW(struct symtab);
	embedded_add_symbols(state->sought.embedded, 0, state->recorded_symbols);
	symtab_add_stripped(state->recorded_symbols, &sources);
	symtab_seal(state->recorded_symbols);
	return state->recorded_symbols;
}

const struct symtab *binary_symbols(struct binary *binary)
{
	static const struct symtab none = { 0 };
	struct binary_state *state = binary->state;

	if (once_begin(&state->reading_symbols)) {
		state->symbols = find_symbols(binary);
		once_end(&state->reading_symbols);
	}
	return state->symbols ? state->symbols : &none;
}

const struct symbol *binary_found_function(struct binary *binary, uint64_t address)
{
	struct binary_state *state;

	if (!binary->state->sought.locator->options->finds_functions || binary_is_kernel(binary) ||
	    binary->is_generated)
		return NULL;
	state = locate(binary);
	if (!state->image)
		return NULL;
	if (once_begin(&state->finding_functions)) {
		state->found_functions = found_functions_of(state->image, binary_symbols(binary));
		once_end(&state->finding_functions);
	}
	return found_function_at(&state->found_functions, address);
}

const struct symbol *binary_function_at(struct binary *binary, uint64_t address)
{
	return symtab_find(binary_symbols(binary), address)
		       ?: binary_found_function(binary, address);
}

const struct symbol *binary_find_variable(struct binary *binary, uint64_t address)
{
	struct binary_state *state = locate(binary);

	if (!state->image || elf_has_code_section_at(image_elf(state->image), address))
		return NULL;
	if (once_begin(&state->reading_variables)) {
		state->variables = image_variables(&(struct symbol_sources){
			.code = state->image, .debug_file = binary_shared_debug_file(binary) });
		once_end(&state->reading_variables);
	}
	return symtab_find(state->variables, address);
}

const char *binary_display_name(struct binary *binary, const char *mangled)
{
	struct binary_state *state = binary->state;
	enum demangling style = state->sought.locator->options->demangling;
	struct image *image = binary->packed ? NULL : locate(binary)->image;

	if (state->sought.locator->options->keeps_kernel_mangled && binary_is_kernel(binary))
		return mangled;
	if (state->own_spellings)
		return demangled_names_spell(state->own_spellings, mangled, style, android_spell,
					     &state->sought);
	return image ? image_display_name(image, mangled, style)
		     : demangled_names_get(&state->sought.locator->names, mangled, style);
}

void binary_free(struct binary *binary)
{
	struct binary_state *state = binary->state;

	elf_note_lack_of_memory(image_elf(state->image), state->sought.locator->notes);
	elf_note_lack_of_memory(image_elf(state->debug_file), state->sought.locator->notes);
	outside_lines_free(state->outside_lines);
	if (state->own_spellings)
		demangled_names_free(state->own_spellings);
	free(state->own_spellings);
	if (state->recorded_symbols)
		symtab_free(state->recorded_symbols);
	free(state->recorded_symbols);
	image_close(state->debug_file);
	if (!state->kernel_part)
		image_close(state->image);
	kernel_part_free(state->kernel_part);
	jit_file_free(state->jit);
	free(state->problem);
	free(state);
	free(binary);
}
