#include "api/samples/row_maker.h"

#include "base/clock.h"
#include "perfdata/payload.h"
#include "perfdata/wall_clock.h"
#include "pipeline/pipeline.h"
#include "unwind/frame_cache.h"
#include "unwind/frame_name.h"

/* A block becomes one batch of a table. Readers pay for each, and a stream holds a few. */
#define BLOCK_SIZE ((size_t)2 << 20)
#define BLOCK_WEIGHT ((uint64_t)64 << 20)
/* Arrow's offsets have 31 bits. */
#define MAX_ROW_WEIGHT ((uint64_t)1 << 30)
/* An array's element may take this many times its room as text. */
#define FIELD_GROWTH 3

struct row_worker {
	struct arena *arena;
	struct table copies; /* By the address of a text that lasts as long as the session. */
	struct buffer text;
	char own_cache_line[CACHE_LINE];
};

struct row_maker {
	struct row_request *request;
	const struct recording_info *info;
	enum name_detail detail;
	struct wall_clock clock; /* A wall_time of 0 means unknown. */
	struct payload_layouts *layouts;
	struct row_worker *workers;
	struct frame_cache named_frames;
	struct row_names *names;
	bool has_heavy_row;
};

static void release_names(struct row_names *names)
{
	if (--names->references)
		return;
	for (size_t i = 0; i < names->count; i++)
		arena_free(&names->arenas[i]);
	free(names);
}

void row_block_free(struct row_block *block)
{
	buffer_free(&block->rows);
	vector_for_each(names, &block->names)
		release_names(*names);
	vector_free(&block->names);
	*block = (struct row_block){ 0 };
}

static const char *copy_text(void *context, const char *text)
{
	struct row_worker *worker = context;
	const char *copy = text ? table_get(&worker->copies, (uintptr_t)text) : NULL;

	if (text && !copy) {
		copy = printable_copy(worker->arena, text);
		table_put(&worker->copies, (uintptr_t)text, (void *)copy);
	}
	return copy;
}

/* Threads that race here make the same names. */
static const struct frame_copy *__attribute__((noinline))
name_frame(struct row_maker *maker, struct row_worker *worker, const struct frame *frame)
{
	const struct frame_copy *named;
	struct frame_name name;

	frame_name_find(frame, maker->detail, &name);
	for (size_t i = 0; i < name.chain.count && !(maker->request->needs & ROW_LINES); i++)
		name.chain.frames[i] =
			(struct source_frame){ .function = name.chain.frames[i].function };
	named = frame_copy_make(worker->arena, frame->binary, name.has_address ? name.address : 0,
				&name.chain, copy_text, worker);
	frame_cache_put(&maker->named_frames, frame, named);
	return named;
}

static int64_t timestamp_of(const struct wall_clock *clock, int64_t time)
{
	uint64_t since = time >= 0 && clock->sample_time ? (uint64_t)time - clock->sample_time : 0;
	int64_t timestamp = (int64_t)(clock->wall_time + since);

	return clock->wall_time && timestamp > 0 ? timestamp : -1;
}

static struct reperf_sample describe_sample(const struct row_maker *maker,
					    struct row_worker *worker, const struct entry *entry)
{
	const struct record *record = &entry->record;
	bool has_time = (record->event->attr.sample_type & SAMPLE_TIME) && !entry->wait.has_no_time;
	int64_t time = has_time ? (int64_t)record->time : -1;

	return (struct reperf_sample){
		.time = time,
		.timestamp = timestamp_of(&maker->clock, time),
		.period = record->sample.period,
		.ip = entry->leaf.address,
		.data_address = entry->sample.address,
		.pid = entry->task->pid,
		.tid = entry->task->tid,
		.cpu = record->cpu == NO_CPU ? -1 : (int32_t)record->cpu,
		.event = copy_text(worker, record->event->name),
		.comm = copy_text(worker, entry->task->comm),
		.host = copy_text(worker, maker->info->hostname),
		.recording = copy_text(worker, maker->info->path),
		.cgroup = copy_text(worker, entry->task->cgroup),
		.state = entry->wait.state ? thread_state_name(entry->wait.state) : NULL,
		.waker = copy_text(worker, entry->wait.waker),
		.stack_end = stack_end_name(entry->end),
	};
}

static void pad(struct buffer *out)
{
	buffer_add_repeated(out, 0, row_padded(out->size) - out->size);
}

static void add_value(struct row_worker *worker, struct cursor *payload,
		      const struct payload_field *field, struct buffer *out)
{
	struct cursor elements;

	if (field->type == PAYLOAD_TEXT) {
		struct bytes text = payload_text(payload, field);

		worker->text.size = 0;
		buffer_add(&worker->text, text.data, text.size);
		buffer_add_name(out, buffer_string(&worker->text));
		buffer_add_char(out, '\0');
		pad(out);
		return;
	}
	for (elements = payload_elements(payload, field); cursor_left(&elements);)
		buffer_add(out, &(uint64_t){ payload_next_element(&elements, field) },
			   sizeof(uint64_t));
}

/* A field that lies outside the payload is left out. */
static void add_field(struct row_worker *worker, struct cursor payload,
		      const struct payload_field *field, struct buffer *out)
{
	size_t start = out->size;
	struct row_field stored = {
		.field = { .name = copy_text(worker, field->name),
			   .is_array = field->type == PAYLOAD_ARRAY,
			   .is_signed = field->is_signed },
		.is_text = field->type == PAYLOAD_TEXT,
	};

	buffer_add(out, &stored, sizeof(stored));
	add_value(worker, &payload, field, out);
	stored.size = (uint32_t)(out->size - start);
	if (!stored.is_text)
		stored.field.count = (stored.size - sizeof(stored)) / sizeof(int64_t);
	memcpy(out->data + start, &stored, sizeof(stored));
	if (payload.overrun)
		out->size = start;
}

/* Gives their weight. */
static uint64_t add_fields(const struct row_maker *maker, struct row_worker *worker,
			   const struct entry *entry, struct buffer *out)
{
	const struct record *record = &entry->record;
	const struct payload_layout *layout =
		record->event->is_thread_time ? NULL
					      : payload_layout_of(maker->layouts, record->event);
	size_t start = out->size;
	uint64_t weight = 0;

	if (!layout)
		return 0;
	for (size_t i = layout->common_count; i < layout->field_count; i++) {
		add_field(worker, payload_of_sample(layout, record, &entry->sample),
			  &layout->fields[i], out);
		weight += strlen(layout->fields[i].name);
	}
	return weight + FIELD_GROWTH * (out->size - start);
}

static uint64_t weigh_texts(const struct reperf_sample *sample)
{
	return strlen(sample->event ?: "") + strlen(sample->comm ?: "") +
	       strlen(sample->host ?: "") + strlen(sample->recording ?: "") +
	       strlen(sample->cgroup ?: "") + strlen(sample->waker ?: "");
}

static void add_row(void *context, struct batch *batch, const struct entry *entry, unsigned number)
{
	struct row_maker *maker = context;
	struct row_worker *worker = &maker->workers[number];
	unsigned needs = maker->request->needs;
	const struct step *steps = batch_stack_or_leaf(batch, entry);
	size_t count = needs & ROW_STACK ? MAX(entry->depth, 1) : (needs & ROW_LEAF) != 0;
	size_t size = sizeof(struct stream_row) + row_padded(count * sizeof(void *));
	struct buffer *out = &batch->output;
	size_t start = out->size;
	struct stream_row *row = (struct stream_row *)buffer_reserve(out, size);
	uint64_t weight;

	row->sample = describe_sample(maker, worker, entry);
	row->step_count = (uint32_t)count;
	weight = weigh_texts(&row->sample);
	for (size_t i = 0; i < count; i++) {
		row->steps[i] = frame_cache_get(&maker->named_frames, steps[i].frame)
					?: name_frame(maker, worker, steps[i].frame);
		weight += row->steps[i]->weight;
	}
	out->size += size;
	if (maker->layouts)
		weight += add_fields(maker, worker, entry, out);
	row = (struct stream_row *)(out->data + start);
	row->size = (uint32_t)(out->size - start);
	row->weight = weight;
}

bool rows_flush(struct row_request *request)
{
	struct row_block block = request->block;

	request->block = (struct row_block){ 0 };
	return !block.rows.size || request->deliver(request->context, block);
}

static void add_to_block(struct row_block *block, const struct stream_row *row,
			 struct row_names *names)
{
	if (!block->rows.size)
		buffer_reserve(&block->rows, BLOCK_SIZE - 1);
	if (!block->rows.size || *vector_last(&block->names) != names) {
		names->references++;
		vector_push(&block->names, names);
	}
	buffer_add(&block->rows, row, row->size);
	block->weight += row->weight;
}

static bool take_rows(void *context, const struct buffer *rows)
{
	struct row_maker *maker = context;
	struct row_block *block = &maker->request->block;

	if (!rows->size)
		return true;
	row_block_for_each(row, &(struct row_block){ .rows = *rows }, 0) {
		if (row->weight > MAX_ROW_WEIGHT) {
			maker->has_heavy_row = true;
			return false;
		}
		if ((block->rows.size + row->size >= BLOCK_SIZE || block->weight > BLOCK_WEIGHT) &&
		    !rows_flush(maker->request))
			return false;
		add_to_block(block, row, maker->names);
	}
	return true;
}

static struct wall_clock read_clock(const struct session *session)
{
	const struct recording_info *info = session->info;
	struct wall_clock clock;

	if (wall_clock_read(info, &clock))
		return clock;
	notes_add(session->notes, "some timestamps are estimated from when the recording was "
				  "written; `perf record -k mono` notes the time of day");
	/* The recorder closes the file soon after its last sample. */
	return (struct wall_clock){ .wall_time =
					    (uint64_t)info->modified_at * NANOSECONDS_PER_SECOND,
				    .sample_time = info->last_sample_time };
}

static void start_maker(struct row_maker *maker, struct session *session)
{
	unsigned needs = maker->request->needs, threads = session->options.threads;

	if (needs & (ROW_LEAF | ROW_STACK))
		maker->detail = maker->request->shows_inlined ? NAME_INLINES
				: needs & ROW_LINES	      ? NAME_LINE
							      : NAME_SYMBOL;
	if (needs & ROW_TIMESTAMP)
		maker->clock = read_clock(session);
	if (needs & ROW_FIELDS)
		maker->layouts = payload_layouts_new(session->info);
	if ((needs & ROW_WAITS) && session->options.waits.view == WAITS_UNASKED)
		notes_add(session->notes, "the columns state and waker need --off-cpu or --wall");
	else if (needs & ROW_WAKER)
		session->options.waits.names_wakers = true;
	maker->names = must_zalloc(1, sizeof(struct row_names) + threads * sizeof(struct arena));
	maker->names->references = 1;
	maker->names->count = threads;
	maker->workers = must_zalloc(threads, sizeof(*maker->workers));
	for (unsigned i = 0; i < threads; i++)
		maker->workers[i].arena = &maker->names->arenas[i];
	frame_cache_init(&maker->named_frames);
}

static void stop_maker(struct row_maker *maker)
{
	for (size_t i = 0; i < maker->names->count; i++) {
		table_free(&maker->workers[i].copies);
		buffer_free(&maker->workers[i].text);
	}
	free(maker->workers);
	frame_cache_free(&maker->named_frames);
	payload_layouts_free(maker->layouts);
	release_names(maker->names);
}

bool rows_make(struct session *session, struct row_request *request, struct error *err)
{
	struct row_maker maker = { .request = request, .info = session->info };
	struct consumer consumer = {
		.demand = { .stacks = request->needs & (ROW_STACK | ROW_STACK_END),
			    .symbols = request->needs & (ROW_LEAF | ROW_STACK),
			    .merges_unknown_frames = true,
			    .timeline = true },
		.context = &maker,
		.format = add_row,
		.write = take_rows,
	};

	start_maker(&maker, session);
	consumer.demand.lines = maker.detail != NAME_SYMBOL;
	pipeline_run(session, &consumer);
	stop_maker(&maker);
	return !maker.has_heavy_row ||
	       error_set(err, ERROR_LIMIT,
			 "%s has a sample with over 1 GiB of names, the limit; lower --max-stack",
			 session->info->path);
}
