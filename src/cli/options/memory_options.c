#include "cli/options/memory_options.h"

#include "base/buffer.h"
#include "cli/options/wait_options.h"
#include "model/report/memory_keys.h"

#define LOAD_KEYS "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"
#define STORE_KEYS "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"
#define THIRD_WEIGHT "local_p_stage_cyc"

bool memory_mode_is_asked(const struct arguments *args)
{
	return arguments_flag(args, "mem-mode", args->command->bit == FOR_MEM_REPORT);
}

bool memory_check_options(const struct arguments *args, struct error *err)
{
	const char *types = arguments_value(args, "type", "load");
	AUTO_FREE char *words = must_strdup(types);

	for (char *rest = words, *word; (word = strsep(&rest, ","));) {
		if (!string_equals(word, "load") && !string_equals(word, "store"))
			return error_usage(err, "--type takes load, store or both, not '%s'",
					   types);
	}
	return !memory_mode_is_asked(args) ||
	       !(arguments_flag(args, "branch-stack", false) || waits_are_asked(args)) ||
	       error_usage(err, "memory accesses are weighed by their latency, which does not go "
				"with -b, --wall or --off-cpu");
}

bool memory_check_recording(const struct recording_info *info, struct error *err)
{
	return events_record(info, SAMPLE_DATA_SRC) ||
	       error_set(err, ERROR_NO_DATA,
			 "%s has no memory accesses; record with `perf mem record` or "
			 "`perf record -d`",
			 info->path);
}

static void add_usual_keys(struct buffer *order, const struct arguments *args,
			   bool has_third_weight)
{
	if (!strstr(arguments_value(args, "type", "load"), "load")) {
		buffer_add_text(order, STORE_KEYS);
		return;
	}
	buffer_add_text(order, LOAD_KEYS);
	if (!arguments_flag(args, "phys-data", false) &&
	    !arguments_flag(args, "data-page-size", false))
		buffer_add_text(order, has_third_weight ? ",local_ins_lat," THIRD_WEIGHT
							: ",local_ins_lat");
}

static char *sort_order(const struct arguments *args, bool has_third_weight)
{
	const char *given = arguments_value(args, "sort", NULL);
	AUTO_BUFFER struct buffer order = { 0 };

	if (!given && *arguments_value(args, "fields", "+") != '+')
		return NULL;
	if (!given || *given == '+')
		add_usual_keys(&order, args, has_third_weight);
	if (given)
		buffer_format(&order, "%s%s", *given == '+' ? "," : "", given + (*given == '+'));
	if (arguments_flag(args, "phys-data", false))
		buffer_add_text(&order, ",phys_daddr");
	if (arguments_flag(args, "data-page-size", false))
		buffer_add_text(&order, ",data_page_size");
	return must_strdup(buffer_string(&order));
}

char *memory_sort_order(const struct arguments *args)
{
	return sort_order(args, true);
}

/* Only a machine that has its own title for the third weight records one. */
bool memory_read_sort_keys(const struct arguments *args, const struct recording_info *info,
			   struct key_list *keys, struct error *err)
{
	const struct sort_key *third = key_named(THIRD_WEIGHT);
	AUTO_FREE char *order = sort_order(args, memory_key_on(third, info->machine) != third);

	return !order || key_list_parse(keys, "sort", order, NULL, err);
}
