#include "text/sched/timehist.h"

#include <inttypes.h>

#include "base/prefetch.h"
#include "pipeline/pipeline.h"
#include "text/sched/callers.h"
#include "text/sched/cells.h"
#include "text/sched/summary.h"
#include "text/wall_clock.h"

/* With wake-ups, stacks start to the right of the woken thread. */
#define WOKEN_WIDTH 32
/* Of the three columns of times, which lines for wake-ups and migrations leave blank. */
#define TIMES_WIDTH 35

struct timehist {
	const struct timehist_options *options;
	struct output *out;
	struct turn_history history;
	uint32_t mark_count; /* Of the columns of --cpu-visual. */
	bool stacks;
	struct caller_printer callers;
	struct idle_causes causes;
	VECTOR(struct idle_cause *) present_causes; /* By CPU. */
	struct buffer scratch;
};

static void add_titles(const struct timehist *timehist, struct buffer *text)
{
	const struct timehist_options *options = timehist->options;
	int marks_width = timehist->mark_count ? (int)timehist->mark_count + 2 : 0;

	buffer_add_text(text, "           time    cpu  ");
	for (uint32_t i = 0; i < timehist->mark_count; i++)
		buffer_add_hex(text, i % 16, 0);
	buffer_format(text, "%s%-*s%s  wait time  sch delay   run time%s%s\n",
		      marks_width ? "  " : "", THREAD_LABEL_WIDTH, "task name",
		      options->priority ? "  prio    " : "",
		      options->time_before_migration ? "  pre-mig time" : "",
		      options->state ? "  state" : "");
	buffer_format(text, "%*s%-*s%s     (msec)     (msec)     (msec)%s\n", 24 + marks_width, "",
		      THREAD_LABEL_WIDTH, "[tid/pid]", options->priority ? "          " : "",
		      options->time_before_migration ? "     (msec)" : "");
	buffer_add_text(text, "--------------- ------  ");
	buffer_add_repeated(text, '-', timehist->mark_count);
	buffer_add_text(text, marks_width ? "  " : "");
	buffer_add_repeated(text, '-', THREAD_LABEL_WIDTH);
	buffer_format(text, "%s  ---------  ---------  ---------%s%s\n",
		      options->priority ? "  --------" : "",
		      options->time_before_migration ? "  ---------" : "",
		      options->state ? "  -----" : "");
}

static void add_time(struct buffer *text, uint64_t time)
{
	buffer_add_unsigned(text, time / NANOSECONDS_PER_SECOND, 8, ' ');
	time_add_fraction(text, time, false);
}

/* Up to the thread's name. mark goes in the CPU's column of --cpu-visual. */
static void add_place(const struct timehist *timehist, uint64_t time, uint32_t cpu, char mark,
		      struct buffer *text)
{
	add_time(text, time);
	buffer_add(text, " [", 2);
	buffer_add_unsigned(text, cpu, 4, '0');
	buffer_add(text, "]  ", 3);
	if (!timehist->mark_count)
		return;
	/* perf moves a migration's mark and name to the right. */
	buffer_add_repeated(text, ' ', mark == 'm');
	for (uint32_t i = 0; i < timehist->mark_count; i++)
		buffer_add_char(text, i == cpu ? mark : ' ');
	buffer_add_repeated(text, ' ', mark == 'm' ? 3 : 2);
}

static void add_next(const struct sched_event *event, struct buffer *text)
{
	const struct bytes comm = event->payload.next.comm;
	char name[TASK_NAME_SIZE + 1] = "";
	size_t start;

	if (comm.size)
		memcpy(name, comm.data, MIN(comm.size, TASK_NAME_SIZE));
	buffer_add_char(text, ' ');
	start = text->size;
	buffer_add_text(text, "next: ");
	buffer_add_name(text, name);
	buffer_add_char(text, '[');
	buffer_add_signed(text, event->next->task.tid, 0);
	buffer_add_char(text, ']');
	buffer_align_left(text, start, THREAD_LABEL_WIDTH);
}

static void add_turn(const struct timehist *timehist, const struct sched_event *event,
		     const struct turn *turn, struct buffer *text)
{
	const struct timehist_options *options = timehist->options;
	bool is_idle = event->subject->is_idle;
	size_t start;

	add_place(timehist, turn->end, event->cpu, is_idle ? 'i' : 's', text);
	start = text->size;
	if (is_idle)
		buffer_add_text(text, "<idle>");
	else
		add_thread_label(text, event->subject);
	buffer_align_left(text, start, THREAD_LABEL_WIDTH);
	buffer_add_char(text, ' ');
	if (options->priority)
		buffer_format(text, " %-8d ", event->payload.task.priority);
	add_milliseconds(text, turn->wait, 6);
	add_milliseconds(text, turn->delay, 6);
	add_milliseconds(text, turn->run, 6);
	if (options->time_before_migration)
		add_milliseconds(text, turn->before_migration, 6);
	if (options->state)
		buffer_format(text, " %5c ", is_idle ? 'I' : event->payload.state);
	if (options->next)
		add_next(event, text);
	else if (options->wakeups)
		buffer_add_repeated(text, ' ', WOKEN_WIDTH);
}

static void add_wakeup_or_migration(const struct timehist *timehist,
				    const struct sched_event *event, struct buffer *text)
{
	bool is_migration = event->payload.kind == SCHEDULER_MIGRATE;
	size_t start;

	add_place(timehist, event->time, event->cpu, is_migration ? 'm' : ' ', text);
	start = text->size;
	add_thread_label(text, event->running);
	buffer_align_left(text, start, THREAD_LABEL_WIDTH);
	buffer_add_repeated(text, ' ', TIMES_WIDTH);
	buffer_add_text(text, is_migration ? "migrated: " : "awakened: ");
	add_thread_label(text, event->subject);
	if (is_migration)
		buffer_format(text, " cpu %u => %u", event->payload.from_cpu,
			      event->payload.to_cpu);
	buffer_add_char(text, '\n');
}

/* turn is NULL unless the switch is shown. */
static void follow_idle_cause(struct timehist *timehist, const struct batch *batch,
			      const struct entry *entry, const struct sched_event *event,
			      const struct turn *turn)
{
	struct idle_cause **cause = vector_reach(&timehist->present_causes, event->cpu);

	if (turn && *cause) {
		(*cause)->count++;
		(*cause)->time += turn->run;
	}
	*cause = NULL;
	if (!event->next->is_idle)
		return;
	timehist->scratch.size = 0;
	callers_print(&timehist->callers, batch, entry, &timehist->scratch);
	*cause = idle_causes_find(&timehist->causes, event->cpu, buffer_string(&timehist->scratch));
}

static void format_switch(struct timehist *timehist, struct batch *batch, const struct entry *entry,
			  const struct sched_event *event, const struct turn *turn)
{
	if (timehist->stacks && timehist->options->history.follows_idle)
		follow_idle_cause(timehist, batch, entry, event, turn);
	if (!turn || !timehist->options->lines)
		return;
	add_turn(timehist, event, turn, &batch->output);
	if (timehist->stacks && !event->subject->is_idle) {
		buffer_add_repeated(&batch->output, ' ', 3);
		callers_print(&timehist->callers, batch, entry, &batch->output);
	}
	buffer_add_char(&batch->output, '\n');
}

static void format_entry(void *context, struct batch *batch, const struct entry *entry,
			 unsigned worker __attribute__((unused)))
{
	struct timehist *timehist = context;
	const struct timehist_options *options = timehist->options;
	const struct record *record = &entry->record;
	struct sched_event event;
	struct turn turn;
	bool is_shown;

	if (record->kind == RECORD_LOST && options->lines) {
		add_time(&batch->output, record->time);
		buffer_format(&batch->output, " lost %" PRIu64 " events on cpu %d\n",
			      record->lost.count, (int)record->cpu);
	}
	if (!sched_reader_take(&timehist->history.reader, entry, &event))
		return;
	is_shown = turn_history_add(&timehist->history, &event, &turn);
	if (event.payload.kind == SCHEDULER_SWITCH)
		format_switch(timehist, batch, entry, &event, is_shown ? &turn : NULL);
	else if (is_shown && options->lines &&
		 (event.payload.kind == SCHEDULER_MIGRATE ? options->migrations : options->wakeups))
		add_wakeup_or_migration(timehist, &event, &batch->output);
}

/* A batch is often resolved on another core, so its payloads and stacks miss this one's cache. */
static void prefetch_batch(void *context __attribute__((unused)), struct batch *batch,
			   unsigned worker __attribute__((unused)))
{
	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind != RECORD_SAMPLE)
			continue;
		prefetch(entry->sample.raw.data);
		prefetch_at(entry->sample.raw.data, CACHE_LINE - 1);
	}
	for (size_t offset = 0; offset < batch->steps.all.count * sizeof(struct step);
	     offset += CACHE_LINE)
		prefetch_at(batch->steps.all.items, offset);
}

static bool switches_have_stacks(const struct recording_info *info)
{
	vector_for_each(event, &info->events) {
		if (scheduler_kind_of(*event) == SCHEDULER_SWITCH &&
		    (*event)->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER))
			return true;
	}
	return false;
}

static void run(struct timehist *timehist, struct session *session)
{
	const struct timehist_options *options = timehist->options;
	bool follows_idle = options->history.follows_idle;
	bool stacks = options->stacks && (options->lines || follows_idle) &&
		      switches_have_stacks(session->info);
	AUTO_FREE enum event_use *uses = must_zalloc(session->info->events.count, sizeof(*uses));

	/* Only the summary learns from run times: that a CPU without switches was not idle. */
	vector_for_each(event, &session->info->events) {
		enum scheduler_kind kind = scheduler_kind_of(*event);

		if (!kind || (kind == SCHEDULER_RUNTIME && !options->summary))
			uses[(*event)->index] = USE_NOTHING;
		else if (kind != SCHEDULER_SWITCH)
			uses[(*event)->index] = USE_WITHOUT_STACKS;
	}
	timehist->stacks = stacks;
	if (options->cpu_marks)
		timehist->mark_count = timehist->history.reader.cpu_count + 1;
	if (options->lines)
		add_titles(timehist, &timehist->out->text);
	pipeline_run(session,
		     &(struct consumer){
			     .demand = { .record_kinds = SCHED_RECORD_KINDS | 1U << RECORD_LOST,
					 .event_uses = uses,
					 .stacks = stacks,
					 .symbols = stacks,
					 .lines = stacks && options->inlines,
					 .merges_unknown_frames = true },
			     .prepares_in_order = true,
			     .context = timehist,
			     .prepare = prefetch_batch,
			     .format = format_entry,
			     .output = timehist->out,
		     });
	if (options->summary)
		timehist_print_summary(&timehist->out->text, &timehist->history, options->state,
				       stacks && follows_idle ? &timehist->causes : NULL);
}

bool timehist_print(struct session *session, const struct timehist_options *options,
		    struct output *out, struct error *err)
{
	struct timehist timehist = { options, out, .callers.inlines = options->inlines };
	bool ok = turn_history_init(&timehist.history, session->info, &options->history, err);

	if (ok)
		run(&timehist, session);
	turn_history_free(&timehist.history);
	caller_printer_free(&timehist.callers);
	idle_causes_free(&timehist.causes);
	vector_free(&timehist.present_causes);
	buffer_free(&timehist.scratch);
	return ok;
}
