#include "scripting/handlers.h"

#include "pipeline/pipeline.h"
#include "pipeline/source_files.h"
#include "scripting/arguments.h"
#include "scripting/callchain.h"
#include "scripting/sample_dict.h"
#include "text/script/instructions.h"
#include "text/tracepoint/session.h"

/* The driver's plan has a character for each handler that it is asked about, with these bits. */
enum plan_bit {
	PLAN_HAS_HANDLER = 1 << 0,
	PLAN_IS_UNHANDLED = 1 << 1, /* trace_unhandled() stands in for it. */
	PLAN_NEEDS_STACK = 1 << 2,
	PLAN_NEEDS_DICT = 1 << 3,
};

enum record_handler {
	HANDLER_SWITCH,
	HANDLER_THROTTLE,
	HANDLER_UNTHROTTLE,
	RECORD_HANDLER_COUNT,
};

static const char *const record_handler_names[] = {
	[HANDLER_SWITCH] = "script.context_switch",
	[HANDLER_THROTTLE] = "script.throttle",
	[HANDLER_UNTHROTTLE] = "script.unthrottle",
};

struct event_handler {
	const char *
		function; /* As pickle_object() takes it. NULL for an event that cannot have one. */
	const char *event_name; /* Of a tracepoint, as in "sched__sched_switch". */
	unsigned plan;
	struct tracepoint_arguments arguments; /* Its layout is NULL for other events. */
	const struct payload_field *flags, *preempt_count;
};

struct handler_run {
	struct python_process *interpreter;
	struct session *session;
	const struct handler_options *options;
	struct payload_layouts *layouts;
	VECTOR(struct event_handler) events;
	bool handles_record[RECORD_HANDLER_COUNT];
	struct pickler pickler;
	struct callchain_writer callchains;
	struct sample_dict_writer dicts;
	struct code_answerer answerer;
	VECTOR(const struct frame *) leaves; /* By id: those that the driver may ask about. */
	struct source_files *sources;
	struct string_set names;
	bool is_stopped;
};

/* The answer is the file, the line, that line's text and the instruction's bytes. */
static void answer_about_code(void *context, uint64_t frame_id, struct buffer *instructions)
{
	struct handler_run *run = context;
	const struct frame *frame =
		frame_id < run->leaves.count ? run->leaves.items[frame_id] : NULL;
	struct pickler pickler = { .out = instructions };
	struct frame_name name = { 0 };
	const struct source_frame *source = &name.chain.frames[0];

	if (frame)
		frame_name_find(frame, NAME_LINE, &name);
	pickle_do(&pickler, PICKLE_MARK);
	pickle_name(&pickler, source->file);
	pickle_unsigned(&pickler, source->line);
	pickle_name(&pickler, source->file
				      ? source_files_line(run->sources, source->file, source->line)
				      : NULL);
	pickle_bytes(&pickler, frame ? instruction_bytes(frame) : (struct bytes){ 0 });
	pickle_do(&pickler, PICKLE_TUPLE);
	pickler_free(&pickler);
}

static void add_event_handler(struct handler_run *run, const struct event *event)
{
	const struct payload_layout *layout = payload_layout_of(run->layouts, event);
	struct event_handler *handler = vector_add(&run->events);

	if (layout) {
		AUTO_FREE char *function =
			must_format("script.%s__%s", layout->system, layout->name);

		handler->function = string_set_add(&run->names, function);
		handler->event_name = handler->function + strlen("script.");
		handler->arguments.layout = layout;
		handler->flags = payload_find_field(layout, "common_flags");
		handler->preempt_count = payload_find_field(layout, "common_preempt_count");
	} else if (event->attr.type == EVENT_TRACEPOINT) {
		notes_add(run->session->notes,
			  "%s has no format for the tracepoint %s, so the script does not get its "
			  "samples; record it again",
			  run->session->info->path, event->name);
	} else if (!event->is_dummy) {
		handler->function = "script.process_event";
	}
}

/* For flag_str() and symbol_str(). */
static void define_value_names(struct handler_run *run)
{
	struct tracepoint_printer *printer = tracepoint_printer_of(run->session);
	struct pickler *pickler = &run->pickler;

	for (size_t i = 0; i < run->events.count; i++) {
		struct value_names names =
			tracepoint_value_names(printer, run->session->info->events.items[i]);

		vector_for_each(name, &names.all) {
			pickle_begin_call(pickler, "driver.define");
			pickle_name(pickler, run->events.items[i].event_name);
			pickle_name(pickler, name->field);
			pickle_bool(pickler, name->is_flag);
			pickle_name(pickler, name->delimiter);
			pickle_signed(pickler, name->value);
			pickle_name(pickler, name->text);
			pickle_end_call(pickler);
		}
		vector_free(&names.all);
	}
	tracepoint_printer_free(printer);
}

static void ask_about_handler(struct pickler *pickler, const char *function,
			      const struct payload_layout *layout)
{
	pickle_do(pickler, PICKLE_MARK);
	pickle_name(pickler, function);
	pickle_do(pickler, layout ? PICKLE_MARK : PICKLE_NONE);
	if (layout) {
		for (size_t i = layout->common_count; i < layout->field_count; i++)
			pickle_name(pickler, layout->fields[i].name);
		pickle_do(pickler, PICKLE_LIST);
	}
	pickle_do(pickler, PICKLE_TUPLE);
}

/* Sends the call that is being written, and gives the driver's reply to it, or NULL. */
static const char *end_request(struct handler_run *run)
{
	pickle_end_call(&run->pickler);
	return interpreter_send(run->interpreter, run->pickler.out, &run->answerer)
		       ? interpreter_await(run->interpreter, &run->answerer)
		       : NULL;
}

/* Learns which handlers the script has, and what they look at. False if it has ended. */
static bool make_plan(struct handler_run *run)
{
	AUTO_BUFFER struct buffer instructions = { 0 };
	const char *plan;

	run->pickler.out = &instructions;
	define_value_names(run);
	pickle_begin_call(&run->pickler, "driver.plan");
	pickle_name(&run->pickler, run->session->info->machine);
	vector_for_each(handler, &run->events)
		ask_about_handler(&run->pickler, handler->function, handler->arguments.layout);
	for (size_t i = 0; i < RECORD_HANDLER_COUNT; i++)
		ask_about_handler(&run->pickler, record_handler_names[i], NULL);
	plan = end_request(run);
	run->pickler.out = NULL;
	if (!plan || strlen(plan) != run->events.count + RECORD_HANDLER_COUNT)
		return false;
	vector_for_each(handler, &run->events) {
		handler->plan = (uint8_t)*plan++;
		handler->arguments.is_for_unhandled = handler->plan & PLAN_IS_UNHANDLED;
		if (handler->arguments.is_for_unhandled)
			handler->function = "script.trace_unhandled";
	}
	for (size_t i = 0; i < RECORD_HANDLER_COUNT; i++)
		run->handles_record[i] = *plan++ & PLAN_HAS_HANDLER;
	return true;
}

static bool needs_stack(const struct handler_run *run, const struct event *event)
{
	return (run->events.items[event->index].plan & PLAN_NEEDS_STACK) &&
	       !run->options->hides_stacks &&
	       (event->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER));
}

/* What the functions of perf_trace_context answer from, packed as driver.py unpacks it. */
static void set_context(struct handler_run *run, const struct event_handler *handler,
			const struct frame *leaf, struct cursor payload)
{
	while (run->leaves.count <= leaf->id)
		vector_push(&run->leaves, NULL);
	run->leaves.items[leaf->id] = leaf;
	pickle_begin_call(&run->pickler, "driver.set_sample");
	pickle_unsigned(&run->pickler,
			(uint64_t)leaf->id << 16 |
				(payload_number(&payload, handler->flags) & 0xff) << 8 |
				(payload_number(&payload, handler->preempt_count) & 0xff));
	pickle_end_call(&run->pickler);
}

static void call_for_sample(struct handler_run *run, const struct batch *batch,
			    const struct entry *entry)
{
	const struct event *event = entry->record.event;
	struct event_handler *handler = &run->events.items[event->index];
	const struct payload_layout *layout = handler->arguments.layout;
	const void *callchain_key = handler->plan & PLAN_NEEDS_STACK ? &run->callchains : NULL;
	struct pickler *pickler = &run->pickler;
	struct cursor payload = { 0 };

	if (!(handler->plan & PLAN_HAS_HANDLER))
		return;
	if (layout)
		payload = payload_of_sample(layout, &entry->record, &entry->sample);
	if (layout && !payload_is_whole(layout, payload)) {
		notes_add(run->session->notes,
			  "%s has samples of %s without its fields, which the script does not get",
			  run->session->info->path, event->name);
		return;
	}
	set_context(run, handler, entry->leaf.frame, payload);
	if (callchain_key) {
		size_t depth = needs_stack(run, event) ? entry->depth : 0;

		callchain_push(&run->callchains, pickler, depth ? batch_stack(batch, entry) : NULL,
			       depth);
		pickle_remember(pickler, callchain_key);
		pickle_do(pickler, PICKLE_DROP);
	}
	pickle_begin_call(pickler, handler->function);
	if (layout) {
		pickle_lasting_name(pickler, handler->event_name);
		pickle_object(pickler, "driver.context");
		tracepoint_arguments_push(&handler->arguments, pickler, entry, payload,
					  callchain_key);
	}
	if (handler->plan & PLAN_NEEDS_DICT)
		sample_dict_push(&run->dicts, batch, entry, callchain_key);
	pickle_end_call(pickler);
}

static void push_origin(struct pickler *pickler, const struct record *record)
{
	pickle_signed(pickler, (int32_t)record->cpu);
	pickle_signed(pickler, record->pid);
	pickle_signed(pickler, record->tid);
}

static void call_for_switch(struct pickler *pickler, const struct record *record)
{
	const struct switch_record *change = &record->context_switch;

	pickle_begin_call(pickler, record_handler_names[HANDLER_SWITCH]);
	pickle_unsigned(pickler, record->time);
	push_origin(pickler, record);
	pickle_signed(pickler, change->is_cpu_wide ? change->other_pid : -1);
	pickle_signed(pickler, change->is_cpu_wide ? change->other_tid : -1);
	pickle_signed(pickler, -1); /* The machine is the host. */
	pickle_bool(pickler, change->is_out);
	pickle_bool(pickler, change->is_out && change->is_preempted);
	pickle_signed(pickler, 0); /* There is no guest, and so no virtual CPU. */
	pickle_signed(pickler, -1);
	pickle_end_call(pickler);
}

static void call_for_throttle(struct handler_run *run, const struct record *record)
{
	struct raw_record raw = kernel_record_at(record->encoded, record->event->swap);
	struct cursor body = raw_record_body(&raw, record->event->swap);
	enum record_handler which =
		raw.type == TYPE_THROTTLE ? HANDLER_THROTTLE : HANDLER_UNTHROTTLE;

	if (!run->handles_record[which])
		return;
	pickle_begin_call(&run->pickler, record_handler_names[which]);
	pickle_unsigned(&run->pickler, cursor_u64(&body)); /* The time. */
	pickle_unsigned(&run->pickler, cursor_u64(&body)); /* The event's id. */
	pickle_unsigned(&run->pickler, cursor_u64(&body)); /* Its stream's id. */
	push_origin(&run->pickler, record);
	pickle_end_call(&run->pickler);
}

static void format_entry(void *context, struct batch *batch, const struct entry *entry,
			 unsigned worker __attribute__((unused)))
{
	struct handler_run *run = context;

	run->pickler.out = &batch->output;
	if (entry->record.kind == RECORD_SAMPLE)
		call_for_sample(run, batch, entry);
	else if (entry->record.kind == RECORD_SWITCH)
		call_for_switch(&run->pickler, &entry->record);
	else
		call_for_throttle(run, &entry->record);
}

static bool send_calls(void *context, const struct buffer *calls)
{
	struct handler_run *run = context;

	run->is_stopped =
		run->options->is_interrupted() ||
		(calls->size && !interpreter_send(run->interpreter, calls, &run->answerer));
	return !run->is_stopped;
}

static void run_pipeline(struct handler_run *run)
{
	AUTO_FREE enum event_use *uses = must_zalloc(run->events.count, sizeof(*uses));
	bool throttles =
		run->handles_record[HANDLER_THROTTLE] || run->handles_record[HANDLER_UNTHROTTLE];
	/* What the reader remembers is sent at its first use, so calls are written in order. */
	struct consumer consumer = {
		.demand = { .record_kinds = (unsigned)run->handles_record[HANDLER_SWITCH]
						    << RECORD_SWITCH |
					    (unsigned)throttles << RECORD_THROTTLE,
			    .event_uses = uses,
			    .merges_unknown_frames = true,
			    .timeline = true },
		.prepares_in_order = true,
		.context = run,
		.format = format_entry,
		.write = send_calls,
	};
	struct demand *demand = &consumer.demand;
	unsigned plans = 0;

	vector_for_each(event, &run->session->info->events) {
		unsigned plan = run->events.items[(*event)->index].plan;

		/* A sample without its stack also has no branches. */
		uses[(*event)->index] = plan & PLAN_NEEDS_STACK ? USE_SAMPLES : USE_WITHOUT_STACKS;
		demand->stacks |= needs_stack(run, *event);
		plans |= plan;
	}
	demand->branches = plans & PLAN_NEEDS_DICT;
	demand->symbols = demand->stacks || demand->branches;
	demand->lines = demand->stacks && run->options->inlines;
	if (!(plans & PLAN_HAS_HANDLER) && !demand->record_kinds)
		notes_add(
			run->session->notes,
			"%s has no handler for the events of %s; `reperf script -g python` writes "
			"a script that has",
			run->options->script, run->session->info->path);
	pipeline_run(run->session, &consumer);
}

/* The driver may ask about the session's frames until it has come to this call. */
static bool await_last_call(struct handler_run *run)
{
	AUTO_BUFFER struct buffer instructions = { 0 };
	bool goes_on;

	/* What it was to remember may be among calls that were never sent. */
	pickler_free(&run->pickler);
	run->pickler = (struct pickler){ .out = &instructions };
	pickle_begin_call(&run->pickler, "driver.end_recording");
	goes_on = end_request(run);
	run->pickler.out = NULL;
	return goes_on;
}

bool handlers_run(struct python_process *interpreter, struct session *session,
		  const struct handler_options *options)
{
	struct handler_run run = {
		.interpreter = interpreter,
		.session = session,
		.options = options,
		.layouts = payload_layouts_new(session->info),
		.callchains.detail = options->inlines ? NAME_INLINES : NAME_SYMBOL,
		.dicts = { &run.pickler, .arch = session->binaries->arch },
		.answerer = { answer_about_code, &run },
		.sources = source_files_new(
			&(struct source_search){ .symfs = session->options.lookup.symfs },
			session->notes),
	};
	bool goes_on;

	vector_for_each(event, &session->info->events)
		add_event_handler(&run, *event);
	goes_on = make_plan(&run);
	if (goes_on) {
		run_pipeline(&run);
		goes_on = await_last_call(&run) && !run.is_stopped;
	}

	vector_for_each(handler, &run.events)
		tracepoint_arguments_free(&handler->arguments);
	vector_free(&run.events);
	vector_free(&run.leaves);
	string_set_free(&run.names);
	source_files_free(run.sources);
	sample_dict_writer_free(&run.dicts);
	callchain_writer_free(&run.callchains);
	pickler_free(&run.pickler);
	payload_layouts_free(run.layouts);
	return goes_on;
}
