#include "cli/help/man_page.h"

#include <ctype.h>

#include "cli/options/settings.h"

static void add_roff(struct buffer *text, const char *words)
{
	buffer_add_text(text, "\\&");
	for (; *words; words++) {
		if (*words == '-')
			buffer_add_text(text, "\\-");
		else if (*words == '\\')
			buffer_add_text(text, "\\e");
		else
			buffer_add_char(text, *words);
	}
}

static void add_line(struct buffer *text, const char *request, const char *words)
{
	buffer_add_text(text, request);
	add_roff(text, words);
	buffer_add_char(text, '\n');
}

static void add_title(struct buffer *text, const char *name, const char *summary)
{
	AUTO_FREE char *line = must_format("%s - %s", name, summary);

	buffer_add_text(text, ".TH ");
	for (const char *letter = name; *letter; letter++)
		buffer_add_char(text, (char)toupper((unsigned char)*letter));
	buffer_add_text(text, " 1 \"\" \"reperf " REPERF_VERSION "\"\n.ad l\n");
	add_line(text, ".SH NAME\n", line);
}

static void add_option(struct buffer *text, const struct option *option)
{
	buffer_add_text(text, ".TP\n\\fB");
	if (option->letter)
		buffer_format(text, "\\-%c, ", option->letter);
	buffer_add_text(text, "\\-\\-");
	add_roff(text, option->name);
	if (option->form != OPTION_FLAG) {
		buffer_add_text(text, option->form == OPTION_VALUE ? " \\fI" : " \\fR[\\fI");
		add_roff(text, option->value_name);
	}
	add_line(text, option->form == OPTION_OPTIONAL_VALUE ? "\\fR]\n" : "\\fR\n", option->help);
}

static void write_command(struct buffer *text, const struct command *command)
{
	AUTO_FREE char *name = must_format("reperf-%s", command->name);
	AUTO_FREE char *usage = must_format("reperf %s [OPTION...] %s", command->name,
					    command->operands ? command->operands : "");

	add_title(text, name, command->summary);
	add_line(text, ".SH SYNOPSIS\n", usage);
	add_line(text, ".SH OPTIONS\n",
		 "--no-NAME turns an option off. A unique prefix of a name will do.");
	for (const struct option *option = option_table; option->name; option++) {
		if (option->commands & command->bit)
			add_option(text, option);
	}
	buffer_add_text(text, ".SH SEE ALSO\n.BR reperf (1)\n");
}

static void write_overview(struct buffer *text)
{
	add_title(text, "reperf", "analyse a perf.data recorded on any architecture");
	add_line(text, ".SH SYNOPSIS\n", "reperf COMMAND [OPTION...]");
	add_line(
		text, ".SH DESCRIPTION\n",
		"reperf reads what `perf record` or simpleperf recorded on any Linux machine, unwinds "
		"and names its stacks, and shows them with perf's flags and text.");
	buffer_add_text(text, ".SH COMMANDS\n");
	for (const struct command *command = command_table; command->name; command++) {
		buffer_add_text(text, ".TP\n.BR reperf\\-");
		add_roff(text, command->name);
		add_line(text, " (1)\n", command->summary);
	}
	add_line(
		text, ".SH SETTINGS\n",
		"These settings of /etc/perfconfig and ~/.perfconfig, or of the file that PERF_CONFIG "
		"names, act as options given before all others.");
	for (const struct setting *setting = setting_table; setting->key; setting++) {
		add_line(text, ".TP\n.B ", setting->key);
		add_line(text, setting->is_opposite ? "\\-\\-no\\-" : "\\-\\-", setting->option);
	}
	add_line(text, ".SH EXIT STATUS\n",
		 "0 on success, 1 for bad input, 2 for bad usage, 3 when a threshold is not met.");
	add_line(text, ".SH SEE ALSO\n", "perf-record(1), and the manual in share/doc/reperf.");
}

void man_page_write(struct buffer *text, const struct command *command)
{
	if (command)
		write_command(text, command);
	else
		write_overview(text);
}
