#include "perfdata/scheduler.h"

#include "base/strings.h"
#include "perfdata/payload.h"

/* The bits of common_flags for a hard interrupt, a soft one and an NMI. */
#define INTERRUPT_FLAGS (0x08 | 0x10 | 0x40)
#define STATE_BITS 16
/* From bit 0 up, as Linux has reported them since 4.14. */
#define USUAL_STATE_LETTERS "SDTtXZPI"

struct task_fields {
	const struct payload_field *tid, *priority, *comm;
};

struct scheduler_layout {
	enum scheduler_kind kind;
	bool swap;
	const struct payload_field *flags, *running_tid, *state, *from_cpu, *to_cpu, *runtime;
	struct task_fields task, next;
	char state_letters[STATE_BITS]; /* By bit; 0 for one that has none. */
};

struct scheduler_decoder {
	struct payload_layouts *payloads;
	VECTOR(struct scheduler_layout) layouts; /* By event. */
};

enum scheduler_kind scheduler_kind_of(const struct event *event)
{
	static const char *const names[] = {
		[SCHEDULER_SWITCH] = "sched:sched_switch",
		[SCHEDULER_WAKING] = "sched:sched_waking",
		[SCHEDULER_WAKEUP] = "sched:sched_wakeup",
		[SCHEDULER_WAKEUP_NEW] = "sched:sched_wakeup_new",
		[SCHEDULER_MIGRATE] = "sched:sched_migrate_task",
		[SCHEDULER_RUNTIME] = "sched:sched_stat_runtime",
	};

	if (event->attr.type != EVENT_TRACEPOINT)
		return SCHEDULER_NONE;
	/* Modifiers or terms may follow the name. */
	for (size_t kind = SCHEDULER_SWITCH; kind < ARRAY_SIZE(names); kind++) {
		if (string_starts_with(event->name, names[kind]) &&
		    strchr(":/", event->name[strlen(names[kind])]))
			return (enum scheduler_kind)kind;
	}
	return SCHEDULER_NONE;
}

static struct task_fields find_task_fields(const struct payload_layout *format, const char *prefix)
{
	AUTO_FREE char *tid = must_format("%spid", prefix);
	AUTO_FREE char *priority = must_format("%sprio", prefix);
	AUTO_FREE char *comm = must_format("%scomm", prefix);

	return (struct task_fields){ payload_find_field(format, tid),
				     payload_find_field(format, priority),
				     payload_find_field(format, comm) };
}

/* The bits have moved between kernels. The print format lists them, as in { 0x02, "D" }. */
static void read_state_letters(const struct payload_layout *format, char letters[STATE_BITS])
{
	for (char *at = strchr(format->print_format, '{'); at; at = strchr(at, '{')) {
		uint64_t mask = strtoull(at + 1, &at, 0);

		at += strspn(at, ", ");
		if (mask && mask < 1U << STATE_BITS && *at == '"')
			letters[__builtin_ctzll(mask)] = at[1];
	}
	if (!letters[0])
		strncpy(letters, USUAL_STATE_LETTERS, STATE_BITS);
}

static void read_layout(const struct payload_layout *format, enum scheduler_kind kind,
			struct scheduler_layout *out)
{
	*out = (struct scheduler_layout){
		.swap = format->swap,
		.flags = payload_find_field(format, "common_flags"),
		.running_tid = payload_find_field(format, "common_pid"),
		.state = payload_find_field(format, "prev_state"),
		.from_cpu = payload_find_field(format, "orig_cpu"),
		.to_cpu = payload_find_field(format,
					     kind == SCHEDULER_MIGRATE ? "dest_cpu" : "target_cpu"),
		.runtime = payload_find_field(format, "runtime"),
		.task = find_task_fields(format, kind == SCHEDULER_SWITCH ? "prev_" : ""),
		.next = find_task_fields(format, "next_"),
	};
	read_state_letters(format, out->state_letters);
	if (out->task.tid && (kind != SCHEDULER_SWITCH || (out->next.tid && out->state)))
		out->kind = kind;
}

struct scheduler_decoder *scheduler_decoder_new(const struct recording_info *info)
{
	struct scheduler_decoder *decoder = NEW(struct scheduler_decoder);

	decoder->payloads = payload_layouts_new(info);
	vector_for_each(event, &info->events) {
		struct scheduler_layout *layout = vector_add(&decoder->layouts);
		const struct payload_layout *format = payload_layout_of(decoder->payloads, *event);
		enum scheduler_kind kind = scheduler_kind_of(*event);

		if (kind && format && ((*event)->attr.sample_type & SAMPLE_RAW))
			read_layout(format, kind, layout);
	}
	return decoder;
}

void scheduler_decoder_free(struct scheduler_decoder *decoder)
{
	if (!decoder)
		return;
	payload_layouts_free(decoder->payloads);
	vector_free(&decoder->layouts);
	free(decoder);
}

bool scheduler_can_decode(const struct scheduler_decoder *decoder, const struct event *event)
{
	return event->index < decoder->layouts.count && decoder->layouts.items[event->index].kind;
}

static inline void read_task(struct cursor *payload, const struct task_fields *fields,
			     struct scheduled_task *out)
{
	out->tid = (int32_t)payload_number(payload, fields->tid);
	out->priority = (int32_t)payload_number(payload, fields->priority);
	out->comm = payload_bytes(payload, fields->comm);
}

static void read_state(uint64_t bits, const char letters[STATE_BITS], struct scheduler_event *out)
{
	out->state = 'R';
	for (bits &= (1U << STATE_BITS) - 1; bits; bits &= bits - 1) {
		char letter = letters[__builtin_ctzll(bits)];

		/* The mark of preemption is the one bit that has no letter. */
		if (!letter)
			out->is_preempted = true;
		else if (out->state == 'R')
			out->state = letter;
		else if (out->state == 'D' && letter == 'N')
			out->state = 'I'; /* Older kernels spell idle as "D|N". */
	}
}

bool scheduler_decode(const struct scheduler_decoder *decoder, const struct event *event,
		      struct bytes payload, struct scheduler_event *out)
{
	const struct scheduler_layout *layout;
	struct cursor c;

	if (!scheduler_can_decode(decoder, event))
		return false;
	layout = &decoder->layouts.items[event->index];
	c = cursor_over(payload, layout->swap);
	*out = (struct scheduler_event){
		.kind = layout->kind,
		.running_tid = (int32_t)payload_number(&c, layout->running_tid),
		.is_in_interrupt = payload_number(&c, layout->flags) & INTERRUPT_FLAGS,
	};
	read_task(&c, &layout->task, &out->task);
	if (layout->kind == SCHEDULER_SWITCH) {
		read_task(&c, &layout->next, &out->next);
		read_state(payload_number(&c, layout->state), layout->state_letters, out);
	} else {
		out->from_cpu = (uint32_t)payload_number(&c, layout->from_cpu);
		out->to_cpu = (uint32_t)payload_number(&c, layout->to_cpu);
		out->runtime = payload_number(&c, layout->runtime);
	}
	return !c.overrun;
}
