#include "unwind/unwinder.h"

#include "locate/kernel/kernel.h"
#include "unwind/chain.h"
#include "unwind/chain_judgement.h"
#include "unwind/walk.h"

#define FEWEST_ADDRESS_BITS 36 /* That an aarch64 kernel can be built with. */

/*
 * A signature fills the bits above those that the kernel uses for addresses: 39 on phones, 48 or
 * 52 on servers. perf does not record how many, but no code lies above the highest mapping.
 */
static uint64_t find_unsigned_bits(const struct space *space)
{
	uint64_t bits = (UINT64_C(1) << FEWEST_ADDRESS_BITS) - 1;

	while (space->above)
		space = space->above;
	while (bits < space->mapping.end - 1)
		bits = bits << 1 | 1;
	return bits;
}

void unwinder_set_view(struct unwinder *unwinder, const struct address_view *view)
{
	const struct arch *arch = unwinder->binaries->arch;
	bool is_same_space = unwinder->view.user == view->user;

	unwinder->view = *view;
	if (is_same_space && view->user)
		return;
	unwinder->unsigned_bits = arch && arch->signs_addresses && view->user
					  ? find_unsigned_bits(view->user)
					  : UINT64_MAX;
	unwinder->recent[0].end = unwinder->recent[0].start;
	unwinder->recent[1].end = unwinder->recent[1].start;
}

/* Outside its recorded text, only a symbol shows that an address is the kernel's. */
static bool may_be_core_kernel(const struct unwinder *unwinder, uint64_t address)
{
	const struct kernel *kernel = unwinder->binaries->kernel;
	struct binary *core = unwinder->view.core_kernel;

	if (!kernel->anchor_address || kernel->text_end <= kernel->anchor_address ||
	    (address >= kernel->anchor_address && address < kernel->text_end))
		return true;
	return binary_address(core, address, &address) &&
	       symtab_find(binary_symbols(core), address);
}

ALWAYS_INLINE struct frame_key key_at(struct unwinder *unwinder, enum cpu_mode mode,
				      uint64_t address, enum frame_kind kind)
{
	const struct mapping *mapping = NULL;

	if (mode == CPU_MODE_USER) {
		mapping = unwinder_user_mapping(unwinder, address);
		if (!mapping)
			mapping = space_find(unwinder->view.before_exec, address);
	}
	if (mode == CPU_MODE_KERNEL && address)
		mapping = space_find(unwinder->view.kernel, address);
	if (mapping)
		return (struct frame_key){ mapping->binary,
					   address - mapping->start + mapping->offset, kind };
	if (mode == CPU_MODE_KERNEL && address &&
	    (kind == FRAME_DATA || may_be_core_kernel(unwinder, address)))
		return (struct frame_key){ unwinder->view.core_kernel, address, kind };
	return (struct frame_key){ unwinder->binaries->unknown,
				   unwinder->merges_unknown_frames ? 0 : address, FRAME_EXACT };
}

void unwinder_find_key(struct unwinder *unwinder, enum cpu_mode mode, uint64_t address,
		       struct frame_key *out)
{
	*out = key_at(unwinder, mode, address, FRAME_EXACT);
}

struct step unwinder_step_at(struct unwinder *unwinder, enum cpu_mode mode, uint64_t address,
			     enum frame_kind kind)
{
	struct frame_key key = key_at(unwinder, mode, address, kind);

	return (struct step){ frame_table_get(unwinder->frames, key.binary, key.offset, key.kind),
			      address, 0 };
}

/* Threads that race here store the same rule. */
struct short_rule unwinder_make_rule(struct unwinder *unwinder, const struct arch *arch,
				     struct frame *frame)
{
	struct short_rule rule = { .kind = RULE_ABSENT };
	struct unwind_row row;

	if (row_source_find(unwinder->rows, arch, frame, &row))
		rule = short_rule_from_row(arch, &row);
	atomic_store_explicit(&frame->rule, rule, memory_order_relaxed);
	unwinder->counts.rules_made++;
	return rule;
}

const struct unwind_row *unwinder_row(struct unwinder *unwinder, const struct arch *arch,
				      struct frame *frame)
{
	const struct unwind_row *kept = atomic_load_explicit(&frame->row, memory_order_acquire);
	struct unwind_row row;

	if (!kept && unwinder_rule(unwinder, arch, frame).kind != RULE_ABSENT &&
	    row_source_find(unwinder->rows, arch, frame, &row)) {
		kept = arena_copy(&unwinder->kept_rows, &row, sizeof(row));
		atomic_store_explicit(&frame->row, kept, memory_order_release);
	}
	return kept;
}

const struct arch *unwinder_process_arch(const struct unwinder *unwinder,
					 const struct register_block *registers)
{
	const struct arch *kernel = unwinder->binaries->arch;

	return kernel && kernel->is_64 && registers->abi == REGISTER_ABI_32 ? kernel->compat
									    : kernel;
}

/* A kernel thread has no user part to miss. */
static enum stack_end end_without_copy(const struct unwinder *unwinder, const struct record *record,
				       const struct sample *sample)
{
	const struct event_attr *attr = &record->event->attr;
	bool wanted_copy = (attr->sample_type & SAMPLE_STACK_USER) &&
			   !unwinder->binaries->recording->is_simpleperf;

	if (!wanted_copy)
		return sample->chain.size || record->event->has_lbr_call_stack
			       ? STACK_AS_RECORDED
			       : STACK_NO_USER_REGISTERS;
	return record->mode == CPU_MODE_KERNEL && unwinder_is_in_kernel_thread(unwinder)
		       ? STACK_WHOLE
		       : STACK_NO_USER_REGISTERS;
}

/* Adds the frames that the kernel has listed. True if a copy is left to walk. */
static bool add_recorded_frames(struct unwind_job *job)
{
	struct unwinder *unwinder = job->unwinder;
	const struct sample *sample = job->sample;
	bool has_copy = (job->record->event->attr.sample_type & SAMPLE_STACK_USER) &&
			sample->user_registers.abi != REGISTER_ABI_NONE &&
			(sample->stack.size || !unwinder->binaries->recording->is_simpleperf);

	unwinder->out = job->out;
	unwinder->depth_limit = job->out->all.count + unwinder->max_depth;
	job->judgement = (struct stack_judgement){ STACK_AS_RECORDED, NULL };
	if (!chain_add_frames(job, !has_copy)) {
		job->end = STACK_DEPTH_LIMIT;
		return false;
	}
	if (!has_copy)
		job->end = end_without_copy(unwinder, job->record, sample);
	return has_copy;
}

void unwind_all(struct unwind_job *jobs, size_t count)
{
	struct unwind_job *with_copy[MOST_UNWIND_JOBS];
	size_t firsts[MOST_UNWIND_JOBS], copies = 0;

	for (size_t i = 0; i < count; i++) {
		firsts[i] = jobs[i].out->all.count;
		if (add_recorded_frames(&jobs[i]))
			with_copy[copies++] = &jobs[i];
	}
	if (copies)
		walk_short(with_copy, copies);
	for (size_t i = 0; i < count; i++) {
		struct unwind_job *job = &jobs[i];

		if (job->out->all.count == firsts[i])
			vector_push(&job->out->all,
				    unwinder_step_at(job->unwinder, job->record->mode,
						     job->sample->ip, FRAME_EXACT));
		if (job->end != STACK_AS_RECORDED)
			job->judgement.end = job->end;
		else if (job->unwinder->judges_chains)
			chain_judge(job, firsts[i]);
	}
}

void unwinder_free(struct unwinder *unwinder)
{
	arena_free(&unwinder->kept_rows);
}
