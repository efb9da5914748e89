#include "cli/options/released_options.h"

/* A new option is never added here: the lists change only when a release is made. */
static const struct {
	const char *command, *names;
	/* An option of perf that starts one of the names, and so never was an abbreviation. */
	const char *refused;
} released[] = {
	{ "script",
	  "input force symfs buildid-dir kallsyms vmlinux vdso max-stack stitch inline "
	  "addr2line demangle full-source-path verbose comms pid tid cpu dsos symbols time "
	  "fields hide-call-graph ns reltime deltatime header header-only show-info "
	  "show-task-events show-mmap-events show-switch-events show-lost-events jobs timing "
	  "help",
	  "addr" },
	{ "report",
	  "input force symfs buildid-dir kallsyms vmlinux vdso max-stack stitch inline "
	  "addr2line demangle full-source-path verbose comms pid tid cpu dsos symbols time "
	  "header header-only show-info stdio tui stdio-color sort fields call-graph inverted "
	  "children hierarchy group group-sort-idx branch-stack parent exclude-other "
	  "hide-unresolved symbol-filter percent-limit percentage time-quantum ns "
	  "show-nr-samples show-total-period show-cpu-utilization field-separator "
	  "column-widths quiet stats tasks percent-type source asm-raw objdump "
	  "disassembler-style prefix prefix-strip jobs timing help",
	  NULL },
	{ "annotate",
	  "input force symfs buildid-dir kallsyms vmlinux vdso max-stack stitch inline "
	  "addr2line demangle verbose comms pid tid cpu dsos symbols time stdio tui "
	  "stdio-color group symbol stdio2 by-line print-line full-paths show-nr-samples "
	  "show-total-period percent-limit quiet percent-type source asm-raw objdump "
	  "disassembler-style prefix prefix-strip jobs timing help",
	  NULL },
	{ "diff",
	  "force symfs buildid-dir kallsyms vmlinux vdso max-stack stitch inline addr2line "
	  "demangle verbose comms pid tid cpu dsos symbols time stdio-color sort percentage "
	  "field-separator quiet compute baseline-only period order jobs timing help",
	  NULL },
	{ "export",
	  "input force symfs buildid-dir kallsyms vmlinux vdso max-stack stitch inline "
	  "addr2line demangle verbose comms pid tid cpu dsos symbols time objdump "
	  "disassembler-style prefix prefix-strip format output event weight reverse "
	  "mark-kinds title source baseline baseline-symfs jobs timing help",
	  NULL },
	{ "evlist", "input force buildid-dir verbose freq group trace-fields help", NULL },
	{ "archive",
	  "input force symfs buildid-dir kallsyms vmlinux vdso verbose output source jobs "
	  "timing help",
	  NULL },
	{ "addr2line",
	  "symfs exe addresses functions inlines demangle pretty-print basenames section help",
	  NULL },
	{ "doctor",
	  "input force symfs buildid-dir kallsyms vmlinux vdso max-stack stitch addr2line "
	  "demangle verbose comms pid tid cpu dsos symbols time json jobs timing help",
	  NULL },
	{ "buildid-list", "input force buildid-dir verbose with-hits kernel help", NULL },
	{ "buildid-cache", "force buildid-dir verbose add update remove purge purge-all list help",
	  NULL },
	{ "generate", "help", NULL },
};

static char *complete(const char *names, const char *prefix)
{
	const char *found = NULL;
	size_t count = 0;

	for (const char *name = names; *name; name += strspn(name, " ")) {
		size_t length = strcspn(name, " ");

		if (string_starts_with(name, prefix)) {
			if (length == strlen(prefix))
				return must_strdup(prefix);
			found = name;
			count++;
		}
		name += length;
	}
	return count == 1 ? must_strndup(found, strcspn(found, " ")) : NULL;
}

char *released_option_name(const struct command *command, const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(released); i++) {
		if (string_equals(released[i].command, command->name) &&
		    !(released[i].refused && string_equals(released[i].refused, word)))
			return complete(released[i].names, word);
	}
	return NULL;
}
