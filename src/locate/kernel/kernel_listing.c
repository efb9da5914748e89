#include "locate/kernel/kernel_listing.h"

#include "locate/kernel/kernel_snapshot.h"
#include "locate/places/host.h"

#define SMALLEST_PAGE ((uint64_t)4 << 10)
#define MOST_STUBS ((uint64_t)64 << 10)

static bool lists_code_between(const struct kallsyms *kallsyms, uint64_t start, uint64_t end)
{
	table_for_each(slot, &kallsyms->modules) {
		const struct kallsyms_module *module = slot->item;

		if (module->highest - start < end - start || module->lowest - start < end - start)
			return true;
	}
	return false;
}

/* A module's code starts at its first page, except where the kernel may put stubs before it. */
static bool is_in_place(const struct kallsyms *kallsyms, const struct kallsyms_module *module,
			const struct sought *sought)
{
	const struct arch *arch = sought->locator->arch;
	uint64_t start = sought->identity->load_address, lead = module->lowest - start;
	bool may_have_stubs =
		!arch || (arch->elf_machine != EM_X86_64 && arch->elf_machine != EM_386);

	return lead < SMALLEST_PAGE || (may_have_stubs && lead < MOST_STUBS &&
					!lists_code_between(kallsyms, start, module->lowest));
}

static bool is_loaded_build(const struct sought *sought)
{
	const struct build_id *recorded = &sought->identity->build_id;
	struct build_id loaded = host_module_build_id(sought->name);

	return !recorded->size || !loaded.size || build_id_equals(recorded, &loaded);
}

static struct kernel_listing module_listing(const struct kallsyms *kallsyms, size_t number,
					    enum kallsyms_origin origin,
					    const struct sought *sought)
{
	const struct binary_identity *identity = sought->identity;
	const struct kallsyms_module *module = kallsyms_module(kallsyms, sought->name);

	if (!module || (origin != KALLSYMS_RECORDED && !is_in_place(kallsyms, module, sought)) ||
	    (origin == KALLSYMS_RUNNING && !is_loaded_build(sought)) ||
	    (origin == KALLSYMS_CACHED &&
	     module->highest - identity->load_address >= identity->size))
		return (struct kernel_listing){ 0 };
	return (struct kernel_listing){ &module->symbols, kallsyms, number,
					.may_be_stale = origin == KALLSYMS_CACHED };
}

/* The cached list is quicker to read than the running one, but is proof only of the core. */
struct kernel_listing kernel_listing_of(struct kernel *kernel, const struct sought *sought)
{
	struct kernel_listing listing = { 0 };
	const struct stored *running;

	if (!kernel_has_kallsyms(kernel))
		return listing;
	if (sought->identity->kind == BINARY_KERNEL)
		return (struct kernel_listing){ &kernel->kallsyms->core, kernel->kallsyms,
						kernel->kallsyms_number, .slide = kernel->slide };
	running = kernel->origin == KALLSYMS_CACHED ? kernel_running_kallsyms(kernel) : NULL;
	if (running)
		listing = module_listing(running->value, running->number, KALLSYMS_RUNNING, sought);
	if (listing.symbols)
		kernel->uses_running = true;
	else if (!kernel->slide)
		listing = module_listing(kernel->kallsyms, kernel->kallsyms_number, kernel->origin,
					 sought);
	return listing;
}
