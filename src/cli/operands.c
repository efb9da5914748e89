#include "cli/operands.h"

#include <unistd.h>

#include "cli/embedding.h"

/* Each is given once for all recordings, or once for each. */
static const char *const own_options[] = { "symfs", "kallsyms", "vmlinux" };

/* How many values an option was given before that place. */
static size_t count_values(const struct arguments *args, const char *name, size_t end)
{
	size_t count = 0;

	for (size_t position = 0; arguments_next_value(args, name, &position) && position <= end;)
		count++;
	return count;
}

static bool is_for_another(const struct arguments *args, size_t place, size_t recording)
{
	const struct option *option = args->options.items[place].option;

	for (size_t i = 0; i < ARRAY_SIZE(own_options); i++) {
		if (option_is(option, own_options[i]))
			return count_values(args, option->name, SIZE_MAX) > 1 &&
			       count_values(args, option->name, place) != recording;
	}
	return false;
}

static const struct option *time_option(void)
{
	const struct option *option = option_table;

	while (!option_is(option, "time"))
		option++;
	return option;
}

/* The result borrows the strings of args. */
static struct arguments arguments_for(const struct arguments *args, size_t index, const char *time)
{
	struct arguments own = { .command = args->command, .embedding = args->embedding };

	for (size_t i = 0; i < args->options.count; i++) {
		if ((args->embedding || !is_for_another(args, i, index)) &&
		    !(time && option_is(args->options.items[i].option, "time")))
			vector_push(&own.options, args->options.items[i]);
	}
	if (time && *time)
		vector_push(&own.options,
			    (struct given_option){ .option = time_option(), .value = time });
	return own;
}

bool operands_check(const struct operands *operands, struct error *err)
{
	if (operands->args->embedding)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(own_options); i++) {
		size_t count = count_values(operands->args, own_options[i], SIZE_MAX);

		if (count > 1 && count != operands->all.count)
			return error_usage(
				err,
				"give --%s once for all, or once for each of the %zu recordings",
				own_options[i], operands->all.count);
	}
	/* This comes before any is read, and the usual advice, to give -i, would be wrong here. */
	vector_for_each(operand, &operands->all) {
		if (!string_equals(operand->name, "-") && !input_name_is_indirect(operand->name) &&
		    access(operand->name, F_OK) != 0)
			return error_errno(err,
					   "cannot open %s: %m; name the recordings: %s OLD NEW",
					   operand->name, operands->args->command->name);
	}
	return true;
}

bool operands_gather(struct operands *operands, size_t index, const struct gather_plan *plan,
		     struct notes *notes, struct error *err)
{
	struct operand *operand = &operands->all.items[index];
	const struct embedding *embedding = operands->args->embedding;

	if (!operands->store)
		operands->store = image_store_new(IMAGE_STORE_ALLOWANCE);
	operand->args = arguments_for(embedding ? &embedding->operands[index] : operands->args,
				      index, operand->time);
	return analysis_open(&operand->analysis, &operand->args,
			     &(struct analysis_input){
				     embedding ? NULL : operand->name,
				     .is_for_people = operands->args->command->bit != FOR_DIFF,
				     .store = operands->store },
			     notes, err) &&
	       analysis_gather(&operand->analysis, plan, err);
}

bool operands_close(struct operands *operands, bool ok, struct error *err)
{
	vector_for_each(operand, &operands->all) {
		if (operand->analysis.args)
			ok = analysis_close(&operand->analysis, ok, err);
		arguments_free(&operand->args);
	}
	vector_free(&operands->all);
	image_store_free(operands->store);
	return ok;
}
