#include "locate/kernel/kernel.h"

struct kernel *kernel_new(const struct locator *locator)
{
	struct kernel *kernel = NEW(struct kernel);

	kernel->locator = locator;
	kernel->holder.store = locator->store;
	return kernel;
}

void kernel_free(struct kernel *kernel)
{
	holder_release(&kernel->holder);
	vector_free(&kernel->module_addresses);
	elf_free(kernel->kcore);
	free(kernel->kcore_folder);
	free(kernel->kallsyms_path);
	free(kernel->anchor_symbol);
	free(kernel);
}

void kernel_set_anchor(struct kernel *kernel, const char *symbol, uint64_t address,
		       uint64_t text_end, const struct build_id *id)
{
	if (kernel->is_settled || kernel->anchor_symbol)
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

struct binary_identity kernel_settle_identity(struct kernel *kernel)
{
	if (!kernel->build_id.size)
		kernel->build_id = recorded_kernel_id(kernel->locator->recording);
	kernel->is_settled = true;
	return (struct binary_identity){ BINARY_KERNEL, KERNEL_PATH, .build_id = kernel->build_id };
}
