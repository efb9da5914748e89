#include "pipeline/waits/wakers.h"

#include "unwind/frame_name.h"

/* What a kernel frame says about the interrupt that it runs in. */
enum frame_clue {
	CLUE_NOT_YET,
	CLUE_UNNAMED,
	CLUE_NONE,
	CLUE_TIMER,
	CLUE_DEVICE, /* Any timer's frames further out were merely interrupted. */
};

struct thread_waker {
	struct waker waker;
	const struct task *task;
	bool is_guessed;
};

static const struct stack_view *label_of(struct waker_table *table, const char *who)
{
	AUTO_FREE char *text = must_format("[woken by %s]", who);

	return keep_label(table->keeper, text, false);
}

void waker_table_init(struct waker_table *table, struct stack_keeper *keeper)
{
	*table = (struct waker_table){ .keeper = keeper };
	table->timer = (struct waker){ "[timer]", label_of(table, "a timer"), NULL };
	table->interrupt = (struct waker){ "[interrupt]", label_of(table, "an interrupt"), NULL };
	table->timer_or_interrupt =
		(struct waker){ "[timer or interrupt]", label_of(table, "a timer or an interrupt"),
				NULL };
}

void waker_table_free(struct waker_table *table)
{
	table_free(&table->threads);
	vector_free(&table->frame_clues);
}

static bool is_same_waker(const void *item, const void *key)
{
	const struct thread_waker *a = item, *b = key;

	return a->task == b->task && a->waker.account == b->waker.account &&
	       a->is_guessed == b->is_guessed;
}

static const struct waker *intern_waker(struct waker_table *table, struct thread_waker wanted)
{
	const struct task *task = wanted.task;
	uint64_t hash = hash_combine((uintptr_t)task, (uintptr_t)wanted.waker.account);
	struct thread_waker *found = table_find(&table->threads, hash, is_same_waker, &wanted);

	if (!found) {
		AUTO_FREE char *who =
			must_format("%s%s", task->comm, wanted.is_guessed ? " (guessed)" : "");
		AUTO_FREE char *name = must_format("%d:%s", task->tid, who);

		wanted.waker.name = arena_strdup(&table->keeper->arena, name);
		wanted.waker.label = label_of(table, who);
		found = arena_copy(&table->keeper->arena, &wanted, sizeof(wanted));
		table_insert(&table->threads, hash, found);
	}
	return &found->waker;
}

const struct waker *waker_of_thread(struct waker_table *table, const struct task *task,
				    struct account *account)
{
	return intern_waker(table, (struct thread_waker){ .waker.account = account, .task = task });
}

const struct waker *waker_of_exit(struct waker_table *table, struct account *account)
{
	return intern_waker(table, (struct thread_waker){ .waker.account = account,
							  .task = account->task,
							  .is_guessed = true });
}

static enum frame_clue read_clue(const struct frame *frame)
{
	static const char *const of_timers[] = { "hrtimer_wakeup",    "__hrtimer_run_queues",
						 "hrtimer_interrupt", "process_timeout",
						 "call_timer_fn",     "run_timer_softirq" };
	struct frame_name name;

	frame_name_find(frame, NAME_SYMBOL, &name);
	if (!name.symbol)
		return CLUE_UNNAMED;
	for (size_t i = 0; i < ARRAY_SIZE(of_timers); i++) {
		if (string_starts_with(name.symbol->name, of_timers[i]))
			return CLUE_TIMER;
	}
	return strstr(name.symbol->name, "handle_irq_event") ? CLUE_DEVICE : CLUE_NONE;
}

static enum frame_clue clue_of(struct waker_table *table, const struct frame *frame)
{
	while (table->frame_clues.count <= frame->id)
		vector_push(&table->frame_clues, CLUE_NOT_YET);
	if (table->frame_clues.items[frame->id] == CLUE_NOT_YET)
		table->frame_clues.items[frame->id] = read_clue(frame);
	return table->frame_clues.items[frame->id];
}

const struct waker *waker_of_interrupt(struct waker_table *table, const struct stack_view *stack)
{
	bool has_named_callers = false;

	for (size_t i = 0; i < stack->depth && binary_is_kernel(stack->steps[i].frame->binary);
	     i++) {
		enum frame_clue clue = clue_of(table, stack->steps[i].frame);

		if (clue == CLUE_TIMER)
			return &table->timer;
		if (clue == CLUE_DEVICE)
			return &table->interrupt;
		has_named_callers |= i > 1 && clue == CLUE_NONE;
	}
	return has_named_callers ? &table->interrupt : &table->timer_or_interrupt;
}
