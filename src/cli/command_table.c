#include "cli/commands.h"

const struct command command_table[] = {
	{ "script", FOR_SCRIPT, NULL, "Print each sample with its stack",
	  "all-cpus/a debug-mode/d dump-raw-trace/D gen-script/g Latency/L list/l script/s addr "
	  "addr-range call-ret-trace call-trace demangle-kernel dlarg dlfilter list-dlfilters "
	  "dump-unsorted-raw-trace graph-function guest-code guestkallsyms guestmodules guestmount "
	  "guestvmlinux insn-trace itrace max-blocks merge-callchains per-event-dump xed stop-bt "
	  "show-bpf-events show-cgroup-events show-kernel-path show-namespace-events stitch-lbr "
	  "show-on-off-events show-round-events show-text-poke-events switch-off switch-on "
	  "unwind-style",
	  run_script },
	{ "report", FOR_REPORT, "[FILTER]", "Show where the time went, with call graphs",
	  "dump-raw-trace/D modules/m threads/T addr2line-style "
	  "branch-history demangle-kernel disable-order gtk ignore-callees ignore-vmlinux "
	  "itrace mem-mode mmaps pretty "
	  "raw-trace samples show-on-off-events show-ref-call-graph skip-empty socket-filter "
	  "stitch-lbr switch-off switch-on total-cycles unwind-style",
	  run_report },
	{ "annotate", FOR_ANNOTATE, "[FUNCTION]",
	  "Show functions' source and instructions, with what each costs",
	  "dump-raw-trace/D modules/m code-with-type data-type demangle-kernel gtk ignore-vmlinux "
	  "insn-stat itrace skip-empty skip-missing type-stat",
	  run_annotate },
	{ "diff", FOR_DIFF, "[OLD [NEW...]]",
	  "Compare recordings (default perf.data.old and perf.data)",
	  "dump-raw-trace/D formula/F modules/m cycles-hist stream", run_diff },
	{ "compare", FOR_COMPARE, "OLD NEW", "Say whether it got slower, and where that starts",
	  NULL, run_compare },
	{ "export", FOR_EXPORT, NULL,
	  "Write a flame graph, a web report or another viewer's format", "", run_export },
	{ "sched-latency", FOR_SCHED_LATENCY, NULL, "Show how long each thread waited for a CPU",
	  "dump-raw-trace/D", run_sched_latency },
	{ "sched-timehist", FOR_SCHED_TIMEHIST, NULL, "List each turn that a thread had on a CPU",
	  "dump-raw-trace/D", run_sched_timehist },
	{ "evlist", FOR_EVLIST, NULL, "List the events of a recording", "", run_evlist },
	{ "archive", FOR_ARCHIVE, "[RECORDING]",
	  "Bundle a recording with every file that its analysis needs",
	  "all unpack exclude-buildids", run_archive },
	{ "pack", FOR_PACK, "[RECORDING...]",
	  "Keep recordings as one small file of whole, named stacks", NULL, run_pack },
	{ "addr2line", FOR_ADDR2LINE, "[ADDRESS...]",
	  "Turn addresses into source lines and inline chains, as GNU addr2line does", NULL,
	  run_addr2line },
	{ "doctor", FOR_DOCTOR, NULL, "Say how whole the stacks are, and what would mend the rest",
	  NULL, run_doctor },
	{ "buildid-list", FOR_BUILDID_LIST, NULL,
	  "List the build ids in a recording, or that of a binary", "kernel-maps/m",
	  run_buildid_list },
	{ "buildid-cache", FOR_BUILDID_CACHE, NULL,
	  "Manage the cache of binaries that perf also uses",
	  "kcore/k missing/M debuginfod target-ns", run_buildid_cache },
	{ "generate", FOR_GENERATE, "man [COMMAND] | bash | zsh | fish | commands",
	  "Print a man page or a shell's completion script", NULL, run_generate },
	{ 0 },
};
