#include "locate/kernel/kernel.h"

#include "locate/bpf_code.h"
#include "locate/embedded.h"
#include "locate/kernel/kernel_image.h"
#include "locate/kernel/kernel_snapshot.h"

struct kernel *kernel_new(struct binary_set *set)
{
	struct kernel *kernel = NEW(struct kernel);

	kernel->set = set;
	return kernel;
}

void kernel_free(struct kernel *kernel)
{
	kallsyms_free(&kernel->kallsyms);
	elf_free(kernel->kcore);
	free(kernel->kcore_folder);
	free(kernel->kallsyms_path);
	free(kernel->anchor_symbol);
	free(kernel);
}

void kernel_set_anchor(struct kernel *kernel, const char *symbol, uint64_t address,
		       uint64_t text_end, const struct build_id *id)
{
	if (kernel->binary || kernel->anchor_symbol)
		return;
	kernel->anchor_symbol = must_strdup(symbol);
	kernel->anchor_address = address;
	kernel->text_end = text_end;
	kernel->build_id = *id;
}

/* Where perf found a vmlinux while recording, it lists the kernel's id under that path. */
static struct build_id recorded_kernel_id(const struct recording_info *recording)
{
	vector_for_each(entry, &recording->build_ids) {
		if (string_equals(entry->path, KERNEL_PATH) ||
		    (entry->mode == CPU_MODE_KERNEL && entry->path[0] != '[' &&
		     !strstr(entry->path, ".ko") && !string_starts_with(entry->path, "bpf_")))
			return entry->id;
	}
	return (struct build_id){ 0 };
}

struct binary *kernel_binary(struct kernel *kernel)
{
	if (!kernel->binary) {
		if (!kernel->build_id.size)
			kernel->build_id = recorded_kernel_id(kernel->set->recording);
		kernel->binary = binary_set_get(kernel->set, (struct binary_identity){
								     .kind = BINARY_KERNEL,
								     .path = KERNEL_PATH,
								     .build_id = kernel->build_id,
							     });
	}
	return kernel->binary;
}

static bool has_embedded_names(const struct binary *binary)
{
	return binary->embedded && binary->embedded->symbols.count;
}

static bool has_listed_names(struct binary *binary)
{
	return has_embedded_names(binary) || kernel_listed_symbols(binary);
}

void kernel_locate(struct binary *binary)
{
	const struct lookup_options *options = &binary->set->options;
	const struct kernel *kernel = binary->set->kernel;
	const struct kernel_image *image;

	if (!options->vmlinux && !options->wants_kernel_lines && has_listed_names(binary))
		return;
	image = kernel_image_of(binary);
	binary->image = image->elf;
	if (binary->image || has_listed_names(binary))
		return;
	binary->status = image->problem ? image->refusal : BINARY_MISSING;
	if (!kernel->has_kallsyms && kernel->problem.message[0])
		binary->problem = must_strdup(kernel->problem.message);
	else if (image->problem)
		binary->problem = must_strdup(image->problem);
}

bool kernel_address(struct binary *binary, uint64_t offset, uint64_t *address)
{
	if (binary->image)
		return kernel_image_address(binary->kernel_image, offset, address);
	*address = has_embedded_names(binary) ? embedded_address(binary, offset)
					      : binary->identity.load_address + offset;
	return true;
}

struct bytes kernel_code(struct binary *binary, uint64_t address)
{
	const struct binary_identity *identity = &binary->identity;
	uint64_t offset = address - identity->load_address, linked;
	struct bytes code = { 0 };

	if (binary->image && !kernel_image_offset(binary->kernel_image, address, &offset))
		return code;
	if (!binary->image && has_embedded_names(binary))
		offset = address - embedded_address(binary, 0);
	if (identity->kind == BINARY_BPF)
		code = bpf_recorded_code(binary->set->recording, address);
	else if (kernel_image_of(binary)->elf &&
		 kernel_image_address(binary->kernel_image, offset, &linked))
		code = elf_bytes_at(binary->kernel_image->elf, linked);
	return code.size ? code
			 : kernel_memory(binary->set->kernel, identity->load_address + offset);
}

static void add_listed(struct symtab *tab, const struct symtab *listed, uint64_t shift)
{
	vector_reserve(&tab->symbols, listed->symbols.count);
	vector_for_each(symbol, &listed->symbols) {
		struct symbol moved = *symbol;

		moved.start += shift;
		moved.end += shift;
		/* Of aliases, perf shows the last that kallsyms lists. */
		if (symbol + 1 == listed->symbols.items + listed->symbols.count ||
		    symbol[1].start != symbol->start)
			vector_push(&tab->symbols, moved);
	}
}

/* A vmlinux that we found ourselves does not change names, so that all commands agree on them. */
static bool takes_image_names(const struct binary *binary)
{
	return binary->image && (binary->identity.kind == BINARY_MODULE ||
				 (binary->set->options.vmlinux &&
				  elf_find_section_of_type(binary->image, SHT_SYMTAB)));
}

bool kernel_add_symbols(struct binary *binary)
{
	const struct binary_identity *identity = &binary->identity;
	uint64_t image_slide = binary->image ? binary->kernel_image->slide : 0;
	const struct symtab *listed;

	if (identity->kind == BINARY_BPF) {
		vector_push(&binary->symbols.symbols,
			    (struct symbol){ .start = identity->load_address,
					     .end = identity->load_address + identity->size,
					     .name = identity->path });
		return true;
	}
	if (takes_image_names(binary))
		return false;
	if (has_embedded_names(binary)) {
		embedded_add_symbols(binary, image_slide);
		return true;
	}
	listed = kernel_listed_symbols(binary);
	if (listed)
		add_listed(&binary->symbols, listed, binary->set->kernel->slide - image_slide);
	if (listed && identity->kind == BINARY_MODULE)
		binary->symbols.outside = &binary->set->kernel->kallsyms.core;
	return listed;
}
