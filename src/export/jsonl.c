/* A JSON object for each sample, written as the pipeline goes. docs/export.md has the fields. */
#include "export/format.h"
#include "export/json.h"
#include "locate/binary_set.h"
#include "perfdata/payload.h"
#include "pipeline/pipeline.h"
#include "unwind/frame_cache.h"

/*
 * A frame's rendering: for each of its functions, the members that follow the address, which
 * differs by process.
 */
struct rendering {
	size_t count;
	struct bytes levels[];
};

struct jsonl {
	const struct export_job *job;
	const struct recording_info *info;
	const struct filter *filter;
	struct payload_layouts *layouts;
	struct arena *renderings; /* By worker. */
	struct frame_cache known_renderings;
	bool has_samples;
};

static void add_level(struct json *json, const struct frame *frame, const struct frame_name *name,
		      size_t level)
{
	const struct source_frame *source = &name->chain.frames[level];
	const struct binary *binary = frame->binary;

	json_string(json_key(json, "function"), source->function);
	if (binary != binary->set->unknown) {
		json_string(json_key(json, "binary"), binary->identity.path);
		json_address(json_key(json, "offset"), frame->offset);
	}
	if (source->file)
		json_string(json_key(json, "file"), source->file);
	if (source->line)
		json_unsigned(json_key(json, "line"), source->line);
	if (level + 1 < name->chain.count)
		json_bool(json_key(json, "inlined"), true);
	if (binary_execution(binary) != EXECUTION_NATIVE)
		json_string(json_key(json, "execution"), execution_name(binary_execution(binary)));
	if (frame_is_tail_call(frame))
		json_bool(json_key(json, "tail_call"), true);
	if (binary_is_kernel(binary))
		json_bool(json_key(json, "kernel"), true);
}

/* Threads that race here make the same text. */
static const struct rendering *render(const struct frame *frame, enum name_detail detail,
				      struct arena *arena)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct rendering *made;
	struct frame_name name;

	frame_name_find(frame, detail, &name);
	made = arena_alloc(arena, sizeof(*made) + name.chain.count * sizeof(struct bytes));
	made->count = name.chain.count;
	for (size_t level = 0; level < made->count; level++) {
		text.size = 0;
		add_level(&(struct json){ .text = &text }, frame, &name, level);
		made->levels[level] =
			(struct bytes){ arena_copy(arena, text.data, text.size), text.size };
	}
	return made;
}

static void add_step(struct jsonl *jsonl, struct json *json, const struct step *step,
		     unsigned worker)
{
	const struct rendering *made = frame_cache_get(&jsonl->known_renderings, step->frame);

	if (!made) {
		made = render(step->frame, jsonl->job->detail, &jsonl->renderings[worker]);
		frame_cache_put(&jsonl->known_renderings, step->frame, made);
	}
	for (size_t level = 0; level < made->count; level++) {
		json_open(json, '{');
		json_address(json_key(json, "address"), step->address);
		buffer_add(json_value(json), made->levels[level].data, made->levels[level].size);
		json_close(json, '}');
	}
}

/* Who, where and when. */
static void add_origin(const struct jsonl *jsonl, struct json *json, const struct entry *entry,
		       bool has_time)
{
	const struct record *record = &entry->record;

	if (jsonl->job->is_of_set) {
		json_string(json_key(json, "host"), jsonl->info->hostname);
		json_string(json_key(json, "recording"), jsonl->info->path);
	}
	for (enum device_fact fact = 0; fact < FACT_COUNT; fact++) {
		if (jsonl->info->facts.of[fact])
			json_string(json_key(json, device_fact_name(fact)),
				    jsonl->info->facts.of[fact]);
	}
	json_string(json_key(json, "comm"), entry->task->comm);
	json_signed(json_key(json, "pid"), entry->task->pid);
	json_signed(json_key(json, "tid"), entry->task->tid);
	if (entry->task->cgroup)
		json_string(json_key(json, "cgroup"), entry->task->cgroup);
	if ((record->event->attr.sample_type & SAMPLE_TIME) && has_time)
		json_unsigned(json_key(json, "time"), record->time);
	if (record->cpu != NO_CPU)
		json_unsigned(json_key(json, "cpu"), record->cpu);
}

static void add_number(struct json *json, const struct payload_field *field, uint64_t number)
{
	if (field->is_pointer)
		json_address(json, number);
	else if (field->is_signed)
		json_signed(json, (int64_t)number);
	else
		json_unsigned(json, number);
}

static void add_field(struct json *json, const struct payload_field *field, struct cursor payload)
{
	json_foreign_key(json, field->name);
	if (field->type == PAYLOAD_NUMBER) {
		add_number(json, field, payload_number(&payload, field));
	} else if (field->type == PAYLOAD_TEXT) {
		AUTO_FREE char *text = payload_copy_text(&payload, field);

		json_string(json, text);
	} else {
		json_open(json, '[');
		for (struct cursor c = payload_elements(&payload, field); cursor_left(&c);)
			add_number(json, field, payload_next_element(&c, field));
		json_close(json, ']');
	}
}

static void add_fields(struct json *json, const struct payload_layout *layout,
		       const struct entry *entry)
{
	struct cursor payload;

	if (!layout)
		return;
	payload = payload_of_sample(layout, &entry->record, &entry->sample);
	if (!payload_is_whole(layout, payload))
		return;
	json_open(json_key(json, "fields"), '{');
	for (size_t i = layout->common_count; i < layout->field_count; i++)
		add_field(json, &layout->fields[i], payload);
	json_close(json, '}');
}

static void add_switch(const struct jsonl *jsonl, struct buffer *text, const struct entry *entry)
{
	const struct switch_record *change = &entry->record.context_switch;
	struct json json = { .text = text };

	json_open(&json, '{');
	json_string(json_key(&json, "switch"), change->is_out ? "out" : "in");
	add_origin(jsonl, &json, entry, true);
	if (change->is_out && change->is_preempted)
		json_bool(json_key(&json, "preempted"), true);
	if (change->is_cpu_wide) {
		json_signed(json_key(&json, "other_pid"), change->other_pid);
		json_signed(json_key(&json, "other_tid"), change->other_tid);
	}
	json_close(&json, '}');
	buffer_add_char(text, '\n');
}

static void add_sample(struct jsonl *jsonl, struct batch *batch, const struct entry *entry,
		       unsigned worker)
{
	const struct record *record = &entry->record;
	const struct step *steps = batch_stack_or_leaf(batch, entry);
	struct json json = { .text = &batch->output };

	json_open(&json, '{');
	json_string(json_key(&json, "event"), record->event->name);
	json_unsigned(json_key(&json, "period"), record->sample.period);
	add_origin(jsonl, &json, entry, !entry->wait.has_no_time);
	if (record->event->attr.sample_type & SAMPLE_ADDR)
		json_address(json_key(&json, "data_address"), entry->sample.address);
	add_fields(&json, payload_layout_of(jsonl->layouts, record->event), entry);
	if (entry->wait.state) {
		json_string(json_key(&json, "state"), thread_state_name(entry->wait.state));
		json_string(json_key(&json, "waker"), entry->wait.waker);
	}
	json_string(json_key(&json, "stack_end"), stack_end_name(entry->end));
	if (entry->judgement.end != entry->end)
		json_string(json_key(&json, "judged_end"), stack_end_name(entry->judgement.end));
	if (entry->is_stitched)
		json_bool(json_key(&json, "stitched"), true);
	json_open(json_key(&json, "frames"), '[');
	for (size_t i = 0; i < MAX(entry->depth, 1); i++)
		add_step(jsonl, &json, &steps[i], worker);
	json_close(&json, ']');
	json_close(&json, '}');
	buffer_add_char(json.text, '\n');
}

static void format_entry(void *context, struct batch *batch, const struct entry *entry,
			 unsigned worker)
{
	struct jsonl *jsonl = context;
	const struct profile_event *only = jsonl->job->source.event;

	if (entry->record.kind == RECORD_SWITCH) {
		if (filter_passes_task(jsonl->filter, entry->task))
			add_switch(jsonl, &batch->output, entry);
	} else if (!only || entry->record.event->index == only->id) {
		add_sample(jsonl, batch, entry, worker);
	}
}

static bool write_text(void *context, const struct buffer *text)
{
	struct jsonl *jsonl = context;
	struct sink *sink = jsonl->job->sink;

	jsonl->has_samples |= text->size != 0;
	sink_write(sink, text->data, text->size);
	return !sink->out.write_errno;
}

bool jsonl_stream(const struct export_job *job, struct session *session)
{
	unsigned threads = session->options.threads;
	struct jsonl jsonl = { .job = job,
			       .info = session->info,
			       .filter = &session->filter,
			       .layouts = payload_layouts_new(session->info),
			       .renderings = must_zalloc(threads, sizeof(struct arena)) };
	struct consumer consumer = {
		.demand = { .record_kinds = job->shows_switches ? 1U << RECORD_SWITCH : 0,
			    .stacks = true,
			    .symbols = true,
			    .judgements = true,
			    .lines = job->detail != NAME_SYMBOL,
			    .merges_unknown_frames = true,
			    .timeline = true },
		.context = &jsonl,
		.format = format_entry,
		.write = write_text,
	};

	frame_cache_init(&jsonl.known_renderings);
	pipeline_run(session, &consumer);
	frame_cache_free(&jsonl.known_renderings);
	for (unsigned i = 0; i < threads; i++)
		arena_free(&jsonl.renderings[i]);
	free(jsonl.renderings);
	payload_layouts_free(jsonl.layouts);
	return jsonl.has_samples;
}
