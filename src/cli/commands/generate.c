#include "base/output.h"
#include "cli/commands.h"
#include "cli/help/completions.h"
#include "cli/help/man_page.h"

/* name is NULL unless a command was named. */
static bool generate(const char *kind, const char *name, struct buffer *text, struct error *err)
{
	const struct command *command = NULL;

	if (name && !command_find(name, &command, err))
		return false;
	if (string_equals(kind, "man")) {
		man_page_write(text, command);
	} else if (string_equals(kind, "bash")) {
		completions_for_bash(text);
	} else if (string_equals(kind, "zsh")) {
		completions_for_zsh(text);
	} else if (string_equals(kind, "fish")) {
		completions_for_fish(text);
	} else if (string_equals(kind, "commands")) {
		for (command = command_table; command->name; command++)
			buffer_format(text, "%s\n", command->name);
	} else {
		return error_usage(err,
				   "generate takes man [COMMAND], bash, zsh, fish or commands");
	}
	return true;
}

bool run_generate(const struct arguments *args, struct notes *notes __attribute__((unused)),
		  struct error *err)
{
	const char *const *words = args->operands.items;
	size_t count = args->operands.count;
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	if (generate(count && count <= 2 ? words[0] : "", count == 2 ? words[1] : NULL, &out.text,
		     err))
		return output_finish(&out, err);
	output_abandon(&out);
	return false;
}
