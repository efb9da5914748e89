#include "unwind/chain_judgement.h"

#include "base/strings.h"
#include "unwind/frame_code.h"
#include "unwind/registers.h"
#include "unwind/rows/entry_code.h"

/* The user part of a chain, leaf first. */
struct judged_chain {
	struct unwinder *unwinder;
	const struct arch *arch; /* NULL if we have no table for it. */
	const struct step *steps;
	size_t depth;
};

static bool is_named_one_of(const struct frame *frame, const char *const *names)
{
	const struct symbol *function = frame_function(frame);

	for (; function && *names; names++) {
		size_t length = strlen(*names);

		/* A version may follow the name. */
		if (strncmp(function->name, *names, length) == 0 &&
		    strchr("@", function->name[length]))
			return true;
	}
	return false;
}

/* Distributions leave that function neither a name nor a frame pointer. */
static bool starts_cxx_thread(const struct frame *frame)
{
	struct code_site site;
	struct code code;

	if (!string_starts_with(frame->binary->name, "libstdc++") ||
	    !frame_code(frame, &code, &site))
		return false;
	frame_locate_function(frame, &code, &site);
	return entry_code_runs_cxx_thread(&code, &site);
}

/*
 * Frame pointers lead no further than the C library's function that calls main or a thread's
 * routine. And a phone's libraries are seldom at hand, but its recordings name their functions.
 */
static bool reaches_entry(const struct judged_chain *chain)
{
	static const char *const entries[] = { "_start",
					       "__libc_start_main",
					       "__libc_start_call_main",
					       "libc_start_main_stage2",
					       "start_thread",
					       "thread_start",
					       "clone",
					       "clone3",
					       "__clone",
					       "__clone3",
					       "__libc_init",
					       "__start_thread",
					       "__bionic_clone",
					       "__dl__start",
					       "runtime.goexit",
					       "runtime.goexit.abi0",
					       NULL };
	struct frame *last = chain->steps[chain->depth - 1].frame;
	const struct unwind_row *row;

	if (is_named_one_of(last, entries) || starts_cxx_thread(last) ||
	    (chain->depth > 1 && is_named_one_of(chain->steps[chain->depth - 2].frame,
						 (const char *const[]){ "main", NULL })))
		return true;
	row = chain->arch ? unwinder_row(chain->unwinder, chain->arch, last) : NULL;
	return row && row->registers[row->return_register].kind == PLACE_UNDEFINED &&
	       !row->has_switched_stacks;
}

/* Whether the frame pointer is an ancestor's here, so that following it passes over the caller. */
static bool lacks_record(const struct judged_chain *chain, struct frame *frame)
{
	const struct arch *arch = chain->arch;
	struct short_rule rule = unwinder_rule(chain->unwinder, arch, frame);

	/* Only ppc64's kernel finds the interrupted function in a signal's frame. */
	if (rule.kind == RULE_GENERAL)
		return arch->chain_link != CHAIN_LINK_BEFORE_SLOT &&
		       unwinder_row(chain->unwinder, arch, frame)->is_signal_frame;
	if (rule.kind != RULE_SHORT || rule.base == 1 ||
	    arch->frame_record.base != arch->frame_pointers[0])
		return false;
	/* An x86 compiler's CFI counts from the frame pointer wherever it has set one. */
	return (rule.first_fp_slot == SLOT_NOT_SAVED ||
		(arch->link == REGISTER_NONE && !rule.is_guess)) &&
	       !frame_may_return_anywhere(frame);
}

/* The first frame whose caller is not listed, or NULL. */
static const struct frame *find_gap(const struct judged_chain *chain, bool has_leafs_caller)
{
	for (size_t i = has_leafs_caller; i + 1 < chain->depth; i++) {
		struct frame *frame = chain->steps[i].frame;

		if (lacks_record(chain, frame) && !frame_calls(chain->steps[i + 1].frame, frame))
			return frame;
	}
	return NULL;
}

static bool follows_frame_pointers(const struct event *event)
{
	return !(event->attr.sample_type & SAMPLE_STACK_USER) && !event->has_lbr_call_stack;
}

/* See chain_repair.h. */
static bool has_leafs_caller(const struct arch *arch, const struct unwind_job *job)
{
	struct registers registers;

	registers_from_sample(arch, &job->sample->user_registers, job->record->event->swap,
			      &registers);
	return arch->chain_link != CHAIN_LINK_OMITTED || register_is_known(&registers, arch->link);
}

static bool is_false(const struct judged_chain *chain, struct frame *frame)
{
	return frame->binary == chain->unwinder->binaries->unknown ||
	       (frame->kind == FRAME_CHAIN_CALLER && frame_check_call(frame) == CALL_ABSENT &&
		!frame_may_return_anywhere(frame));
}

/* For a chain that ends short of any entry that we know. */
static enum stack_end end_at(const struct frame *last)
{
	const char *file = last->binary->name;

	if (frame_function(last) || last->binary->is_generated)
		return STACK_CHAIN_BROKEN;
	/* Without its debug file, the C library does not name the function that starts a thread. */
	if (!binary_image(last->binary) || string_starts_with(file, "libc.so") ||
	    string_starts_with(file, "libc-") || string_starts_with(file, "libpthread"))
		return STACK_AS_RECORDED;
	return STACK_CHAIN_BROKEN;
}

static void judge_user_part(struct unwind_job *job, struct judged_chain chain)
{
	size_t listed = chain.depth;
	const struct frame *last, *gap = NULL;
	bool is_whole = reaches_entry(&chain);

	/* Past the last frame pointer, the kernel lists whatever it reads. */
	if (!is_whole) {
		for (chain.depth = 1;
		     chain.depth < listed && !is_false(&chain, chain.steps[chain.depth].frame);)
			chain.depth++;
		is_whole = chain.depth < listed && reaches_entry(&chain);
	}
	last = chain.steps[chain.depth - 1].frame;
	if (!is_whole) {
		if (job->judgement.end != STACK_CHAIN_LIMIT || chain.depth < listed)
			job->judgement = (struct stack_judgement){ end_at(last), last->binary };
		return;
	}
	if (chain.arch && follows_frame_pointers(job->record->event))
		gap = find_gap(&chain, has_leafs_caller(chain.arch, job));
	job->judgement = gap ? (struct stack_judgement){ STACK_MAY_SKIP_FRAMES, gap->binary }
			     : (struct stack_judgement){ STACK_WHOLE, NULL };
}

void chain_judge(struct unwind_job *job, size_t first)
{
	struct unwinder *unwinder = job->unwinder;
	const struct step *steps = job->out->all.items;
	size_t count = job->out->all.count;

	while (first < count && binary_is_kernel(steps[first].frame->binary))
		first++;
	if (first < count)
		judge_user_part(
			job, (struct judged_chain){
				     unwinder,
				     unwinder_process_arch(unwinder, &job->sample->user_registers),
				     steps + first, count - first });
	else if (job->judgement.end != STACK_CHAIN_LIMIT && unwinder_is_in_kernel_thread(unwinder))
		job->judgement.end = STACK_WHOLE;
}
