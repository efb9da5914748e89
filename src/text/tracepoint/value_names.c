#include "text/tracepoint/value_names.h"

#include <ctype.h>
#include <event-parse.h>

#include "base/strings.h"

/* Formats of real kernels nest less deeply. */
#define MAX_DEPTH 256

struct name_search {
	struct value_names found;
	const char *field; /* The last that was mentioned, which the next words are taken to be
			      about. */
};

int64_t value_names_number(const char *spelling)
{
	/* Kernels before 4.1 left the names of enumerators in their formats. */
	static const char *const soft_interrupts[] = {
		"HI_SOFTIRQ",	   "TIMER_SOFTIRQ",    "NET_TX_SOFTIRQ",  "NET_RX_SOFTIRQ",
		"BLOCK_SOFTIRQ",   "IRQ_POLL_SOFTIRQ", "TASKLET_SOFTIRQ", "SCHED_SOFTIRQ",
		"HRTIMER_SOFTIRQ", "RCU_SOFTIRQ",
	};

	if (isdigit((unsigned char)*spelling))
		return (int64_t)strtoull(spelling, NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(soft_interrupts); i++) {
		if (string_equals(spelling, soft_interrupts[i]))
			return (int64_t)i;
	}
	return string_equals(spelling, "HRTIMER_NORESTART") ? 0
	       : string_equals(spelling, "HRTIMER_RESTART") ? 1
							    : -1;
}

static void add_table(struct name_search *search, const struct tep_print_flag_sym *entry,
		      bool is_flag, const char *delimiter)
{
	if (!search->field)
		return;
	vector_push(&search->found.all,
		    (struct value_name){ search->field, is_flag, .delimiter = delimiter });
	for (; entry; entry = entry->next)
		vector_push(&search->found.all,
			    (struct value_name){ search->field, is_flag, entry->str,
						 .value = value_names_number(entry->value) });
}

static void search_in(struct name_search *search, const struct tep_print_arg *arg, unsigned depth)
{
	if (!arg || depth > MAX_DEPTH)
		return;
	switch (arg->type) {
	case TEP_PRINT_FIELD:
		search->field = arg->field.name;
		break;
	case TEP_PRINT_ATOM:
		/* As in `flags ? __print_flags(flags, ...) : "none"`, it may be the word for no
		 * flag. */
		if (search->field)
			vector_push(
				&search->found.all,
				(struct value_name){ search->field, true, .text = arg->atom.atom });
		break;
	case TEP_PRINT_FLAGS:
		search_in(search, arg->flags.field, depth + 1);
		add_table(search, arg->flags.flags, true, arg->flags.delim ?: "");
		break;
	case TEP_PRINT_SYMBOL:
		search_in(search, arg->symbol.field, depth + 1);
		add_table(search, arg->symbol.symbols, false, NULL);
		break;
	case TEP_PRINT_TYPE:
		search_in(search, arg->typecast.item, depth + 1);
		break;
	case TEP_PRINT_OP:
		search_in(search, arg->op.left, depth + 1);
		search_in(search, arg->op.right, depth + 1);
		break;
	default:
		break;
	}
}

struct value_names value_names_of(const struct tep_event *event)
{
	struct name_search search = { 0 };

	if (event->flags & TEP_EVENT_FL_FAILED)
		return search.found;
	for (const struct tep_print_arg *arg = event->print_fmt.args; arg; arg = arg->next)
		search_in(&search, arg, 0);
	return search.found;
}
