#include "text/script/script.h"

#include <inttypes.h>

#include "pipeline/pipeline.h"
#include "pipeline/source_files.h"
#include "text/script/bpf_output.h"
#include "text/script/callers.h"
#include "text/script/dump.h"
#include "text/script/event_files.h"
#include "text/script/executed.h"
#include "text/script/extras.h"
#include "text/script/frames.h"
#include "text/script/instructions.h"
#include "text/script/memory.h"
#include "text/script/records.h"
#include "text/tracepoint/session.h"
#include "text/wall_clock.h"
#include "unwind/frame_name.h"

#define FLAGS_WIDTH 24
#define RECENT_TASK_TEXTS 32
#define BRANCH_FIELDS (FIELD_BRSTACK | FIELD_BRSTACKSYM | FIELD_BRSTACKOFF)
#define INSTRUCTION_FIELDS (FIELD_INSN | FIELD_INSNLEN | FIELD_DISASM)
/* Those that are printed from what was decoded, and not from a record's own bytes. */
#define DECODED_FIELDS \
	(FIELD_COMM | FIELD_PID | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_PERIOD | \
	 FIELD_EVENT | FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_DSOFF | \
	 FIELD_SRCLINE | FIELD_UNWIND)

/* How one event's samples are printed. */
struct layout {
	uint64_t fields;
	struct frame_style style;
	bool is_narrow;
	struct buffer label; /* Its name, aligned with the others. */
};

/* The start of a thread's lines. */
struct task_text {
	const struct task *task;
	const struct layout *layout;
	struct buffer text;
};

struct script_worker {
	struct frame_printer frames;
	struct callers_finder callers;
	struct task_text task_texts[RECENT_TASK_TEXTS]; /* Few threads take turns in a batch. */
	char own_cache_line[CACHE_LINE];
};

struct script {
	/* What relative times count from: the first or the last line's time. 0 before there is one.
	 */
	uint64_t time_base;
	struct wall_clock wall_clock;
	struct session *session;
	const struct script_options *options;
	struct output *out;
	VECTOR(struct layout) layouts; /* By event. */
	struct script_worker *workers;
	struct frame_cache frame_texts;
	struct callers_texts *callers_texts;
	struct source_files *sources;
	struct tracepoint_printer *tracepoints;
	struct instruction_printer *instructions;
	struct execution_printer *executions;
	struct event_files *files; /* NULL unless each event has its own. */
	uint64_t last_time, misordered;
};

static void format_task(const struct layout *layout, const struct task *task, bool has_exited,
			struct buffer *text)
{
	uint64_t ids = layout->fields & (FIELD_PID | FIELD_TID);

	if (layout->fields & FIELD_COMM) {
		bool is_stacked = layout->style.is_in_stack && (layout->fields & FIELD_IP);
		/* As in perf's text. The views that add up keep the name. */
		AUTO_FREE char *nameless = has_exited ? must_format(":%d", task->tid) : NULL;
		AUTO_FREE char *cut =
			layout->is_narrow ? must_strndup(nameless ?: task->comm, 8) : NULL;

		buffer_add_padded_name(text, cut ?: nameless ?: task->comm, cut ? 8 : is_stacked ? 0 : 16);
		buffer_add_char(text, ' ');
	}
	if (ids == (FIELD_PID | FIELD_TID)) {
		buffer_format(text, "%7d/%-7d ", task->pid, task->tid);
	} else if (ids) {
		buffer_add_signed(text, ids == FIELD_PID ? task->pid : task->tid, 7);
		buffer_add_char(text, ' ');
	}
}

/* Records that perf made up at the start have time 0, and so are no base. */
static uint64_t relative_time(struct script *script, uint64_t time)
{
	uint64_t base = script->time_base ?: time;

	script->time_base = script->options->time_origin == TIME_FROM_PREVIOUS_LINE ? time : base;
	return time - MIN(time, base);
}

static void print_time(struct script *script, uint64_t time, struct buffer *text)
{
	if (script->options->time_origin != TIME_ABSOLUTE)
		time = relative_time(script, time);
	buffer_add_unsigned(text, time / NANOSECONDS_PER_SECOND, 5, ' ');
	time_add_fraction(text, time, script->options->nanoseconds);
	buffer_add(text, ": ", 2);
}

static void print_line_start(struct script *script, struct script_worker *worker,
			     struct batch *batch, const struct entry *entry)
{
	const struct layout *layout = &script->layouts.items[entry->record.event->index];
	bool has_exited = entry->record.kind == RECORD_SAMPLE && entry->view.has_exited;
	struct task_text *known =
		&worker->task_texts[(uint32_t)entry->task->tid % RECENT_TASK_TEXTS];
	struct buffer *text = &batch->output;

	if (known->task != entry->task || known->layout != layout || has_exited) {
		known->task = has_exited ? NULL : entry->task;
		known->layout = layout;
		known->text.size = 0;
		format_task(layout, entry->task, has_exited, &known->text);
	}
	buffer_add(text, known->text.data, known->text.size);
	if ((layout->fields & FIELD_CPU) && layout->is_narrow) {
		buffer_format(text, "%3d ", (int)entry->record.cpu);
	} else if (layout->fields & FIELD_CPU) {
		buffer_add_char(text, '[');
		if (entry->record.cpu == NO_CPU)
			buffer_add_text(text, "-01");
		else
			buffer_add_unsigned(text, entry->record.cpu, 3, '0');
		buffer_add(text, "] ", 2);
	}
	if (layout->fields & FIELD_MISC)
		script_print_misc(&entry->record, text);
	if (layout->fields & FIELD_TOD) {
		wall_clock_add_time(text, &script->wall_clock, entry->record.time,
				    script->options->nanoseconds);
		buffer_add_char(text, ' ');
	}
	if (layout->fields & FIELD_TIME)
		print_time(script, entry->record.time, text);
}

static void print_values(const struct script *script, const struct layout *layout,
			 const struct entry *entry, struct buffer *text)
{
	if (layout->fields & FIELD_PERIOD) {
		buffer_add_unsigned(text, entry->record.sample.period, 10, ' ');
		buffer_add_char(text, ' ');
	}
	if (layout->fields & FIELD_EVENT)
		buffer_add(text, layout->label.data, layout->label.size);
	/* Only a decoder of hardware traces sets any. A recording has no place for them. */
	if (layout->fields & FIELD_FLAGS)
		buffer_add_repeated(text, ' ', FLAGS_WIDTH);
	if (layout->fields & FIELD_TRACE)
		tracepoint_print(script->tracepoints, &entry->record, &entry->sample, text);
	if (layout->fields & FIELD_ADDR)
		script_print_address(entry, layout->fields, text);
	if (layout->fields & FIELD_DATA_SRC)
		script_print_data_source(entry->sample.data_source, text);
	if (layout->fields & FIELD_WEIGHT)
		buffer_add_unsigned(text, entry->sample.weight, 16, ' ');
	if (layout->fields & FIELD_INS_LAT)
		buffer_add_unsigned(text, entry->sample.instruction_latency, 16, ' ');
	if (layout->fields & FIELD_RETIRE_LAT)
		buffer_add_unsigned(text, entry->sample.retire_latency, 16, ' ');
	if (layout->fields & FIELD_CGROUP) {
		buffer_add_char(text, ' ');
		buffer_add_name(text, entry->task->cgroup ? entry->task->cgroup : "unknown");
	}
	if (layout->fields & FIELD_UNWIND)
		buffer_format(text, "%sunwind:%s ",
			      text->size && !strchr(" \n", text->data[text->size - 1]) ? " " : "",
			      entry->is_stitched ? "stitched" : stack_end_name(entry->end));
}

static void print_extras(const struct script *script, const struct layout *layout,
			 struct batch *batch, const struct entry *entry)
{
	const struct arch *arch = script->session->binaries->arch;
	bool swap = entry->record.event->swap;

	if (layout->fields & FIELD_IREGS)
		script_print_registers(&entry->sample.interrupt_registers, arch, swap,
				       &batch->output);
	if (layout->fields & FIELD_UREGS)
		script_print_registers(&entry->sample.user_registers, arch, swap, &batch->output);
	if (layout->fields & BRANCH_FIELDS)
		script_print_branches(batch, entry, layout->fields, &batch->output);
	if (layout->fields & FIELD_BPF_OUTPUT)
		script_print_bpf_output(entry->sample.raw, &batch->output);
	if (layout->fields & INSTRUCTION_FIELDS)
		instruction_print(script->instructions, entry->leaf.frame, layout->fields,
				  &batch->output);
	if (layout->fields & EXECUTION_FIELDS)
		execution_print(script->executions, batch, entry, layout->fields, &batch->output);
	if (layout->fields & FIELD_PHYS_ADDR)
		buffer_add_hex(&batch->output, entry->sample.physical_address, 16);
	if (layout->fields & FIELD_DATA_PAGE_SIZE)
		script_print_page_size(entry->sample.data_page_size, &batch->output);
	if (layout->fields & FIELD_CODE_PAGE_SIZE)
		script_print_page_size(entry->sample.code_page_size, &batch->output);
}

static void print_source_code(const struct script *script, const struct frame *leaf,
			      struct buffer *text)
{
	struct frame_name name;
	const struct source_frame *source = &name.chain.frames[0];
	const char *code;

	frame_name_find(leaf, NAME_LINE, &name);
	code = source->file ? source_files_line(script->sources, source->file, source->line) : NULL;
	if (!code)
		return;
	buffer_format(text, "|%-8u ", source->line);
	buffer_add_name(text, code);
	buffer_add_char(text, '\n');
}

static bool prints_stack(const struct layout *layout)
{
	return (layout->fields & FIELD_IP) && layout->style.is_in_stack;
}

static void print_sample(struct script *script, struct script_worker *worker, struct batch *batch,
			 const struct entry *entry)
{
	const struct layout *layout = &script->layouts.items[entry->record.event->index];
	struct buffer *text = &batch->output;

	if (!layout->fields)
		return;
	print_line_start(script, worker, batch, entry);
	print_values(script, layout, entry, text);
	if (prints_stack(layout)) {
		const struct bytes *callers = entry->prepared;

		buffer_add_char(text, '\n');
		frame_print(&worker->frames, &layout->style, batch_stack(batch, entry),
			    callers ? 1 : entry->depth, batch);
		if (callers)
			frame_print_kept(&worker->frames, *callers, batch);
	} else if (layout->fields & FIELD_IP) {
		frame_print(&worker->frames, &layout->style, &entry->leaf, 1, batch);
	}
	print_extras(script, layout, batch, entry);
	buffer_add_char(text, '\n');
	if (layout->fields & FIELD_SRCCODE)
		print_source_code(script, entry->leaf.frame, text);
}

/* Gives each sample the text of its callers, if that is kept, and fetches the others' ahead. */
static void find_texts(void *context, struct batch *batch, unsigned worker_number)
{
	struct script *script = context;
	struct script_worker *worker = &script->workers[worker_number];

	vector_for_each(entry, &batch->entries) {
		const struct layout *layout = &script->layouts.items[entry->record.event->index];
		const struct step *stack;

		entry->prepared = NULL;
		if (entry->record.kind != RECORD_SAMPLE || entry->is_filtered || entry->depth < 2 ||
		    !prints_stack(layout))
			continue;
		stack = batch_stack(batch, entry);
		entry->prepared = (void *)callers_find_text(&worker->callers, &layout->style,
							    stack + 1, entry->depth - 1);
		frame_prefetch_texts(&worker->frames, stack, entry->prepared ? 1 : entry->depth);
	}
}

static void format_entry(void *context, struct batch *batch, const struct entry *entry,
			 unsigned worker)
{
	struct script *script = context;

	if (entry->record.kind == RECORD_SAMPLE) {
		print_sample(script, &script->workers[worker], batch, entry);
	} else {
		print_line_start(script, &script->workers[worker], batch, entry);
		script_print_record(&entry->record, &batch->output);
	}
}

/* In place of format_entry(), where the options ask for more than lines on one output. */
static void format_unusually(void *context, struct batch *batch, const struct entry *entry,
			     unsigned worker)
{
	struct script *script = context;
	const struct script_options *options = script->options;
	const struct record *record = &entry->record;
	bool is_sample = record->kind == RECORD_SAMPLE;
	size_t begin = script->files ? event_part_begin(&batch->output) : 0;

	if (is_sample && options->checks_order) {
		script->misordered += record->time < script->last_time;
		script->last_time = record->time;
	}
	if (options->dumps)
		dump_print(script->session, entry, &batch->output);
	if (record->kind == RECORD_ROUND && !options->dumps)
		script_print_record(record, &batch->output);
	else if (is_sample ? !options->hides_samples
			   : record->kind != RECORD_ROUND &&
				     options->record_kinds >> record->kind & 1)
		format_entry(context, batch, entry, worker);
	if (script->files)
		event_part_end(&batch->output, begin, record->event);
}

static bool write_to_files(void *context, const struct buffer *text)
{
	struct script *script = context;

	return event_files_write(script->files, text);
}

static void add_layout(struct script *script, const struct event *event, size_t name_width,
		       struct demand *demand)
{
	const struct script_options *options = script->options;
	bool has_stack = !options->hides_stacks &&
			 (event->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER));
	struct layout *layout = vector_add(&script->layouts);

	layout->fields = script_fields_of(&options->fields, event, has_stack);
	layout->style = (struct frame_style){ frame_style_fields(layout->fields), has_stack,
					      options->inlines, options->full_source_path,
					      options->kernel_path };
	layout->is_narrow = options->narrow_columns;
	buffer_add_padded_name(&layout->label, event->name, (int)name_width);
	buffer_add_text(&layout->label, ": ");
	demand->stacks |=
		(has_stack && (layout->fields & FIELD_IP)) || (layout->fields & FIELD_UNWIND);
	if (layout->fields & FIELD_IP) {
		demand->lines |=
			(has_stack && options->inlines) || (layout->fields & FIELD_SRCLINE);
		demand->only_inlined_names &= !(layout->fields & FIELD_SRCLINE);
		demand->symbols |= demand->lines || (layout->fields & FIELD_SYM);
	}
	demand->branches |= (layout->fields & (BRANCH_FIELDS | EXECUTION_FIELDS)) != 0;
}

static void run(struct script *script)
{
	const struct script_options *options = script->options;
	struct session *session = script->session;
	bool yields_all = options->dumps || options->record_kinds >> RECORD_ROUND & 1;
	struct consumer consumer = {
		.demand = { .record_kinds = options->dumps ? ~0U : options->record_kinds,
			    .merges_unknown_frames = true,
			    .only_inlined_names = true },
		.prepares_in_order = options->time_origin != TIME_ABSOLUTE || options->checks_order,
		.context = script,
		.prepare = find_texts,
		.format = yields_all || options->checks_order || script->files ? format_unusually
									       : format_entry,
		.output = script->files ? NULL : script->out,
		.write = write_to_files,
	};
	size_t name_width = 0;

	vector_for_each(event, &session->info->events)
		name_width = MAX(name_width, strlen((*event)->name));
	vector_for_each(event, &session->info->events)
		add_layout(script, *event, name_width, &consumer.demand);
	consumer.spares_input = !consumer.demand.record_kinds;
	vector_for_each(layout, &script->layouts)
		consumer.spares_input &= !(layout->fields & ~(uint64_t)DECODED_FIELDS);
	if (options->hides_samples)
		consumer.demand = (struct demand){ .record_kinds = consumer.demand.record_kinds };
	if (yields_all)
		recording_yield_all(session->recording, options->dumps);
	pipeline_run(session, &consumer);
	if (options->checks_order)
		notes_add(session->notes, "Misordered timestamps: %" PRIu64, script->misordered);
}

bool script_print(struct session *session, const struct script_options *options, struct output *out,
		  struct error *err)
{
	struct script script = {
		.session = session,
		.options = options,
		.out = out,
		.workers = must_zalloc(session->options.threads, sizeof(struct script_worker)),
		.callers_texts = NEW(struct callers_texts),
		.tracepoints = tracepoint_printer_of(session),
		.sources = source_files_new(
			&(struct source_search){ .symfs = session->options.lookup.symfs,
						 .symdirs = session->options.lookup.symdirs },
			session->notes),
		.instructions = instruction_printer_new(session->notes),
	};
	bool ok = !options->file_for_each_event ||
		  event_files_open(session->info, &script.files, err);

	script.executions = execution_printer_new(session, options, script.instructions);
	frame_cache_init(&script.frame_texts);
	for (unsigned i = 0; i < session->options.threads; i++) {
		struct script_worker *worker = &script.workers[i];

		worker->frames =
			(struct frame_printer){ &script.frame_texts, .may_quote = !script.files };
		worker->callers.known = script.callers_texts;
		worker->callers.frames = &worker->frames;
	}
	wall_clock_read(session->info, &script.wall_clock);
	if (ok)
		run(&script);

	for (unsigned i = 0; i < session->options.threads; i++) {
		session->timing.texts_made += script.workers[i].frames.texts_made;
		frame_printer_free(&script.workers[i].frames);
		for (size_t j = 0; j < RECENT_TASK_TEXTS; j++)
			buffer_free(&script.workers[i].task_texts[j].text);
	}
	vector_for_each(layout, &script.layouts)
		buffer_free(&layout->label);
	vector_free(&script.layouts);
	tracepoint_printer_free(script.tracepoints);
	source_files_free(script.sources);
	frame_cache_free(&script.frame_texts);
	execution_printer_free(script.executions);
	instruction_printer_free(script.instructions);
	free(script.callers_texts);
	free(script.workers);
	return ok && (!script.files || event_files_finish(script.files, session->notes, err));
}
