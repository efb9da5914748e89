#include "unwind/unwinder.h"

#include "unwind/chain.h"
#include "unwind/walk.h"

#define PREFETCHED_LEAF_BYTES 512

void unwinder_set_view(struct unwinder *unwinder, const struct address_view *view)
{
	bool is_same_space = unwinder->view.user == view->user;

	unwinder->view = *view;
	if (is_same_space && view->user)
		return;
	unwinder->recent[0].end = unwinder->recent[0].start;
	unwinder->recent[1].end = unwinder->recent[1].start;
}

static struct frame *kernel_frame(struct unwinder *unwinder, uint64_t address, enum frame_kind kind)
{
	const struct mapping *mapping = space_find(unwinder->view.kernel, address);

	if (mapping)
		return unwinder_frame_in(unwinder, mapping, address, kind);
	return frame_table_get(unwinder->frames, unwinder->view.core_kernel, address, kind);
}

struct step unwinder_step_at(struct unwinder *unwinder, enum cpu_mode mode, uint64_t address,
			     enum frame_kind kind)
{
	struct step step = { .address = address };
	const struct mapping *mapping = NULL;

	if (mode == CPU_MODE_USER) {
		mapping = unwinder_user_mapping(unwinder, address);
		if (!mapping)
			mapping = space_find(unwinder->view.before_exec, address);
	}
	if (mapping)
		step.frame = unwinder_frame_in(unwinder, mapping, address, kind);
	else if (mode == CPU_MODE_KERNEL && address)
		step.frame = kernel_frame(unwinder, address, kind);
	else
		step.frame =
			frame_table_get(unwinder->frames, unwinder->binaries->unknown,
					unwinder->merges_unknown_frames ? 0 : address, FRAME_EXACT);
	return step;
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
	return record->mode == CPU_MODE_KERNEL && !unwinder->view.user &&
			       !unwinder->view.before_exec
		       ? STACK_WHOLE
		       : STACK_NO_USER_REGISTERS;
}

enum stack_end unwinder_unwind(struct unwinder *unwinder, const struct record *record,
			       const struct sample *sample, struct steps *out)
{
	size_t first = out->all.count;
	bool has_copy = (record->event->attr.sample_type & SAMPLE_STACK_USER) &&
			sample->user_registers.abi != REGISTER_ABI_NONE &&
			(sample->stack.size || !unwinder->binaries->recording->is_simpleperf);
	enum stack_end end;

	unwinder->out = out;
	unwinder->depth_limit = first + unwinder->max_depth;
	if (!chain_add_frames(unwinder, record, sample, !has_copy))
		end = STACK_DEPTH_LIMIT;
	else if (has_copy)
		end = walk_user_stack(unwinder, record, sample);
	else
		end = end_without_copy(unwinder, record, sample);
	if (out->all.count == first)
		vector_push(&out->all,
			    unwinder_step_at(unwinder, record->mode, sample->ip, FRAME_EXACT));
	return end;
}

/*
 * A walk's loads depend on each other, so their misses would not overlap by themselves. The outer
 * frames are mostly where they were before.
 */
void unwinder_prefetch(const struct unwinder *unwinder, const struct record *record,
		       const struct sample *sample, const struct step *earlier, size_t depth)
{
	const struct arch *arch = unwinder_process_arch(unwinder, &sample->user_registers);
	struct bytes copy = sample->stack;
	uint64_t start;

	if (!copy.size || !arch)
		return;
	for (size_t offset = 0; offset < MIN(copy.size, PREFETCHED_LEAF_BYTES);
	     offset += CACHE_LINE)
		__builtin_prefetch(copy.data + offset);
	start = sampled_stack_pointer(arch, &sample->user_registers, record->event->swap);
	for (size_t i = 0; i < depth; i++) {
		uint64_t offset = earlier[i].sp - sizeof(uint64_t) - start;

		if (offset < copy.size)
			__builtin_prefetch(copy.data + offset);
	}
}

void unwinder_free(struct unwinder *unwinder)
{
	arena_free(&unwinder->kept_rows);
}
