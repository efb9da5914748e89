#include "cli/help/completions.h"

#include "cli/options/options.h"

/* For the inside of single quotes. The characters of special get a backslash. */
static void add_quoted(struct buffer *text, const char *words, const char *special)
{
	for (; *words; words++) {
		if (strchr(special, *words))
			buffer_add_char(text, '\\');
		if (*words == '\'')
			buffer_add_text(text, "'\\''");
		else
			buffer_add_char(text, *words);
	}
}

static bool is_on_by_default(const struct option *option)
{
	return option->form == OPTION_FLAG && strstr(option->help, "(default");
}

static bool takes_path(const struct option *option)
{
	const char *name = option->value_name;

	return name && (strstr(name, "FILE") || strstr(name, "DIR") || strstr(name, "PATH"));
}

void completions_for_bash(struct buffer *text)
{
	buffer_add_text(text, "_reperf() {\n\tlocal word=${COMP_WORDS[COMP_CWORD]} words=\n"
			      "\tif [ \"$COMP_CWORD\" = 1 ]; then\n\t\twords='");
	for (const struct command *command = command_table; command->name; command++)
		buffer_format(text, "%s ", command->name);
	buffer_add_text(
		text,
		"--help --version'\n\telif [[ $word == -* ]]; then\n\t\tcase ${COMP_WORDS[1]} in\n");
	for (const struct command *command = command_table; command->name; command++) {
		buffer_format(text, "\t\t%s) words='", command->name);
		for (const struct option *option = option_table; option->name; option++) {
			if (option->commands & command->bit)
				buffer_format(text, " --%s", option->name);
			if ((option->commands & command->bit) && is_on_by_default(option))
				buffer_format(text, " --no-%s", option->name);
		}
		buffer_add_text(text, "' ;;\n");
	}
	buffer_add_text(
		text,
		"\t\tesac\n\tfi\n\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
		"}\ncomplete -o default -F _reperf reperf\n");
}

static void add_zsh_option(struct buffer *text, const struct option *option, const char *spelling)
{
	buffer_format(text, " \\\n\t\t'*%s[", spelling);
	add_quoted(text, option->help, "[]:\\");
	buffer_add_char(text, ']');
	if (option->form != OPTION_FLAG) {
		buffer_add_text(text, option->form == OPTION_VALUE ? ":" : "::");
		add_quoted(text, option->value_name, ":\\");
		buffer_add_text(text, takes_path(option) ? ":_files" : ": ");
	}
	buffer_add_char(text, '\'');
}

static void add_zsh_options(struct buffer *text, const struct command *command)
{
	for (const struct option *option = option_table; option->name; option++) {
		AUTO_FREE char *name =
			must_format("--%s%s", option->name, option->value_name ? "=" : "");

		if (!(option->commands & command->bit))
			continue;
		add_zsh_option(text, option, name);
		if (option->letter)
			add_zsh_option(text, option, (const char[]){ '-', option->letter, '\0' });
		if (is_on_by_default(option))
			buffer_format(text, " '--no-%s'", option->name);
	}
}

void completions_for_zsh(struct buffer *text)
{
	buffer_add_text(text, "#compdef reperf\n\nif (( CURRENT == 2 )); then\n\tlocal -a names=(");
	for (const struct command *command = command_table; command->name; command++) {
		buffer_format(text, "\n\t\t'%s:", command->name);
		add_quoted(text, command->summary, "");
		buffer_add_char(text, '\'');
	}
	buffer_add_text(text, ")\n\t_describe command names\n\treturn\nfi\n"
			      "shift words\n(( CURRENT-- ))\ncase $words[1] in\n");
	for (const struct command *command = command_table; command->name; command++) {
		buffer_format(text, "%s)\n\t_arguments", command->name);
		add_zsh_options(text, command);
		buffer_add_text(text, command->operands ? " '*:file:_files' ;;\n" : " ;;\n");
	}
	buffer_add_text(text, "esac\n");
}

static void add_fish_option(struct buffer *text, const struct command *command,
			    const struct option *option)
{
	AUTO_FREE char *start = must_format(
		"complete -c reperf -n '__fish_seen_subcommand_from %s'", command->name);

	buffer_format(text, "%s -l %s", start, option->name);
	if (option->letter)
		buffer_format(text, " -s %c", option->letter);
	if (option->form == OPTION_VALUE)
		buffer_add_text(text, takes_path(option) ? " -r" : " -x");
	buffer_add_text(text, " -d '");
	add_quoted(text, option->help, "\\");
	buffer_add_text(text, "'\n");
	if (is_on_by_default(option))
		buffer_format(text, "%s -l no-%s\n", start, option->name);
}

void completions_for_fish(struct buffer *text)
{
	for (const struct command *command = command_table; command->name; command++) {
		buffer_format(text, "complete -c reperf -f -n __fish_use_subcommand -a %s -d '",
			      command->name);
		add_quoted(text, command->summary, "\\");
		buffer_add_text(text, "'\n");
		for (const struct option *option = option_table; option->name; option++) {
			if (option->commands & command->bit)
				add_fish_option(text, command, option);
		}
	}
}
