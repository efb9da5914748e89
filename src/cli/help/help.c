#include "cli/help/help.h"

#define HELP_COLUMN 34

void help_overview(struct buffer *text)
{
	buffer_add_text(text, "reperf analyses a perf.data recorded on any architecture.\n\n"
			      "Usage: reperf COMMAND [OPTION...]\n\n");
	for (const struct command *command = command_table; command->name; command++)
		buffer_format(text, "  %-15s %s\n", command->name, command->summary);
	buffer_add_text(text, "\n'reperf COMMAND --help' lists a command's options.\n");
}

static void add_option(struct buffer *text, const struct option *option)
{
	size_t start = text->size, width;

	if (option->letter)
		buffer_format(text, "  -%c, --%s", option->letter, option->name);
	else
		buffer_format(text, "      --%s", option->name);
	if (option->form != OPTION_FLAG)
		buffer_format(text, option->form == OPTION_VALUE ? " %s" : " [%s]",
			      option->value_name);
	width = text->size - start;
	buffer_add_repeated(text, ' ', width + 2 > HELP_COLUMN ? 2 : HELP_COLUMN - width);
	buffer_format(text, "%s\n", option->help);
}

void help_command(struct buffer *text, const struct command *command)
{
	buffer_format(text, "Usage: reperf %s [OPTION...]%s%s\n\n%s.\n\n", command->name,
		      command->operands ? " " : "", command->operands ? command->operands : "",
		      command->summary);
	for (const struct option *option = option_table; option->name; option++) {
		if (option->commands & command->bit)
			add_option(text, option);
	}
	buffer_add_text(text,
			"\n--no-NAME turns an option off. A unique prefix of a name will do.\n");
}
