#include "cli/options/options.h"

#define FLAG OPTION_FLAG, NULL
#define VALUE(name) OPTION_VALUE, name
#define OPTIONAL(name) OPTION_OPTIONAL_VALUE, name

#define FOR_ALL (~0U)
/* The commands that look at samples, and so find binaries, unwind and filter. */
#define FOR_VIEWS (FOR_SCRIPT | FOR_REPORT | FOR_ANNOTATE | FOR_DIFF | FOR_EXPORT | FOR_DOCTOR)
/* Those, and the command that keeps only the samples that the filters select. */
#define FOR_SELECTING (FOR_VIEWS | FOR_PACK)
#define FOR_LISTINGS (FOR_ANNOTATE | FOR_REPORT | FOR_EXPORT)
#define FOR_ANALYSES (FOR_VIEWS | FOR_ARCHIVE | FOR_PACK)
#define FOR_READERS (FOR_ANALYSES | FOR_BUILDID_LIST | FOR_EVLIST)

const struct option option_table[] = {
	/* Input */
	{ "input", 'i', FOR_READERS & ~FOR_DIFF, VALUE("FILE"),
	  "the recording (default perf.data; - is standard input), or a folder, pattern or @LIST" },
	{ "force", 'f', FOR_READERS | FOR_BUILDID_CACHE, FLAG,
	  "read files that another user owns, as reperf always does" },

	/* Finding binaries */
	{ "symfs", 0, FOR_ANALYSES | FOR_ADDR2LINE, VALUE("DIR"),
	  "the target's files, mirrored or all in one folder" },
	{ "buildid-dir", 0, FOR_READERS | FOR_BUILDID_CACHE, VALUE("DIR"),
	  "the build-id cache (default ~/.debug)" },
	{ "kallsyms", 0, FOR_ANALYSES, VALUE("FILE"), "a copy of the target's /proc/kallsyms" },
	{ "vmlinux", 'k', FOR_ANALYSES, VALUE("FILE"),
	  "the target's kernel, for its lines and code" },
	{ "vdso", 0, FOR_ANALYSES, VALUE("FILE"), "the target's vdso; may be repeated" },

	/* Stacks and names */
	{ "max-stack", 0, FOR_VIEWS, VALUE("N"), "keep this many frames of each stack" },
	{ "stitch", 0, FOR_VIEWS, FLAG,
	  "complete stacks that outgrew their copy from earlier samples" },
	{ "inline", 0, FOR_VIEWS & ~FOR_DOCTOR, FLAG, "show inlined functions (default)" },
	{ "addr2line", 0, FOR_SELECTING, VALUE("PATH"),
	  "get source lines from this program; auto finds the target's" },
	{ "demangle", 0, FOR_VIEWS, FLAG, "demangle C++, Rust and D names (default)" },
	{ "full-source-path", 0, FOR_SCRIPT | FOR_REPORT, FLAG,
	  "show source files with their folders" },
	{ "verbose", 'v', FOR_ANALYSES | FOR_BUILDID_CACHE | FOR_BUILDID_LIST, FLAG,
	  "show C++ parameter lists, and every missing binary" },

	/* Filters */
	{ "hosts", 0, FOR_ANALYSES & ~FOR_ARCHIVE, VALUE("NAME,..."),
	  "only recordings from these hosts; a name may be a pattern" },
	{ "recordings", 0, FOR_ANALYSES & ~FOR_ARCHIVE, VALUE("NAME,..."),
	  "only these recordings, by path or file name; a name may be a pattern" },
	{ "comms", 'c', FOR_SELECTING & ~FOR_DIFF, VALUE("NAME,..."),
	  "only these thread names; file://PATH reads a list" },
	{ "comms", 'C', FOR_DIFF, VALUE("NAME,..."), "only these thread names" },
	{ "pid", 0, FOR_SELECTING, VALUE("PID,..."), "only these processes" },
	{ "tid", 0, FOR_SELECTING, VALUE("TID,..."), "only these threads" },
	{ "cgroups", 0, FOR_SELECTING, VALUE("PATH,..."),
	  "only these cgroups, and those below them" },
	{ "cpu", 'C', FOR_SELECTING & ~FOR_DIFF, VALUE("LIST"), "only these CPUs, such as 0,4-7" },
	{ "cpu", 0, FOR_DIFF, VALUE("LIST"), "only these CPUs, such as 0,4-7" },
	{ "dsos", 'd', FOR_SELECTING & ~FOR_SCRIPT, VALUE("NAME,..."),
	  "only samples in these binaries" },
	{ "dsos", 0, FOR_SCRIPT, VALUE("NAME,..."), "only samples in these binaries" },
	{ "symbols", 'S', FOR_SELECTING, VALUE("NAME,..."), "only samples in these functions" },
	{ "time", 0, FOR_SELECTING, VALUE("START,STOP"),
	  "only this time: in seconds, as a share (10%/2, 0%-25%) or by the clock (14:03:20)" },
	{ "exclude-comms", 0, FOR_SELECTING, VALUE("NAME,..."), "all but these thread names" },
	{ "exclude-pid", 0, FOR_SELECTING, VALUE("PID,..."), "all but these processes" },
	{ "exclude-tid", 0, FOR_SELECTING, VALUE("TID,..."), "all but these threads" },
	{ "focus", 0, FOR_SELECTING, VALUE("REGEX"),
	  "only samples with such a function on the stack" },
	{ "ignore", 0, FOR_SELECTING, VALUE("REGEX"),
	  "only samples with no such function on the stack" },
	{ "drop-frames", 0, FOR_VIEWS, VALUE("REGEX"),
	  "take such functions out of stacks, and give their time to their callers" },
	{ "merge-threads", 0, FOR_VIEWS, FLAG, "call worker-1 and worker-2 both worker-*" },
	{ "off-cpu", 0, FOR_WAITS, FLAG,
	  "weigh stacks by the time that threads spent off the CPU" },
	{ "wall", 0, FOR_WAITS, FLAG, "weigh stacks by the time on and off the CPU together" },
	{ "follow-waits", 0, FOR_WAITS, FLAG,
	  "under each wait, show what the thread that ended it did meanwhile" },
	{ "state", 0, FOR_WAITS, VALUE("NAME,..."),
	  "only time spent running, runnable, sleeping or uninterruptible" },

	/* script */
	{ "fields", 'F', FOR_SCRIPT, VALUE("FIELD,..."),
	  "the fields to print, or +FIELD and -FIELD to change the default" },
	{ "hide-call-graph", 'G', FOR_SCRIPT, FLAG, "print only the sampled instruction" },
	{ "ns", 0, FOR_SCRIPT, FLAG, "print times in nanoseconds" },
	{ "reltime", 0, FOR_SCRIPT, FLAG, "print times from the first line" },
	{ "deltatime", 0, FOR_SCRIPT, FLAG, "print times from the previous line" },
	{ "header", 0, FOR_SCRIPT | FOR_REPORT, FLAG, "print the recording's header first" },
	{ "header-only", 0, FOR_SCRIPT | FOR_REPORT, FLAG, "print only the header" },
	{ "show-info", 'I', FOR_SCRIPT | FOR_REPORT, FLAG,
	  "add CPUs, caches and memory nodes to the header" },
	{ "show-task-events", 0, FOR_SCRIPT, FLAG, "print fork, exec, rename and exit" },
	{ "show-mmap-events", 0, FOR_SCRIPT, FLAG, "print mappings" },
	{ "show-switch-events", 0, FOR_SCRIPT, FLAG, "print context switches" },
	{ "show-lost-events", 0, FOR_SCRIPT, FLAG, "print where records were lost" },

	/* report */
	{ "stdio", 0, FOR_REPORT | FOR_ANNOTATE, FLAG, "print text" },
	{ "tui", 0, FOR_REPORT | FOR_ANNOTATE, FLAG, "open the browser (default on a terminal)" },
	{ "stdio-color", 0, FOR_REPORT | FOR_ANNOTATE | FOR_DIFF, OPTIONAL("WHEN"),
	  "colour percentages: always, never or auto (default)" },
	{ "sort", 's', FOR_REPORT | FOR_DIFF, VALUE("KEY,..."),
	  "split rows by comm, pid, tid, dso, sym, inline, srcline, cpu, time, host, ..." },
	{ "fields", 'F', FOR_REPORT, VALUE("KEY,..."),
	  "the columns: overhead, overhead_children, sample, period and any sort key" },
	{ "call-graph", 'g', FOR_REPORT, OPTIONAL("STYLE,..."),
	  "how to draw call graphs (default graph,0.5,caller,function,percent)" },
	{ "inverted", 'G', FOR_REPORT, FLAG, "start call graphs at the outermost caller" },
	{ "children", 0, FOR_REPORT, FLAG, "charge callers with their callees' time (default)" },
	{ "hierarchy", 'H', FOR_REPORT, FLAG, "nest the rows, one level for each sort key" },
	{ "group", 0, FOR_REPORT | FOR_ANNOTATE, FLAG, "show the events side by side" },
	{ "group-sort-idx", 0, FOR_REPORT, VALUE("N"), "order a group's rows by its Nth event" },
	{ "branch-stack", 'b', FOR_REPORT, FLAG, "count branches (default if they were recorded)" },
	{ "parent", 'p', FOR_REPORT, VALUE("REGEX"), "split rows by the nearest matching caller" },
	{ "exclude-other", 'x', FOR_REPORT, FLAG, "only samples that have such a caller" },
	{ "hide-unresolved", 'U', FOR_REPORT, FLAG, "leave out addresses that have no name" },
	{ "symbol-filter", 0, FOR_REPORT, VALUE("TEXT"), "only functions with this in their name" },
	{ "percent-limit", 0, FOR_REPORT, VALUE("PERCENT"), "hide rows and branches below this" },
	{ "percentage", 0, FOR_REPORT | FOR_DIFF, VALUE("MODE"),
	  "take shares of all samples (absolute) or of those that pass the filters (relative)" },
	{ "time-quantum", 0, FOR_REPORT, VALUE("TIME"), "the step of --sort time (default 100ms)" },
	{ "ns", 0, FOR_REPORT, FLAG, "print times in nanoseconds" },
	{ "show-nr-samples", 'n', FOR_REPORT, FLAG, "add a column of sample counts" },
	{ "show-total-period", 0, FOR_REPORT, FLAG, "add a column of period sums" },
	{ "show-cpu-utilization", 0, FOR_REPORT, FLAG, "add columns for kernel and user mode" },
	{ "field-separator", 't', FOR_REPORT | FOR_DIFF, VALUE("TEXT"),
	  "put this between columns" },
	{ "column-widths", 'w', FOR_REPORT, VALUE("WIDTH,..."), "fix the columns' widths" },
	{ "quiet", 'q', FOR_REPORT | FOR_DIFF, FLAG, "print only the rows" },
	{ "stats", 0, FOR_REPORT, FLAG, "count the records of each type" },
	{ "tasks", 0, FOR_REPORT, FLAG, "list the threads as a tree" },

	/* annotate */
	{ "symbol", 's', FOR_ANNOTATE, VALUE("NAME"),
	  "the function (default: all that have samples)" },
	{ "stdio2", 0, FOR_ANNOTATE, FLAG, "print text with labels and arrows" },
	{ "by-line", 0, FOR_ANNOTATE, FLAG,
	  "list the source, with each line's own cost and its calls'" },
	{ "print-line", 'l', FOR_ANNOTATE, FLAG, "first sum up the hottest source lines" },
	{ "full-paths", 'P', FOR_ANNOTATE, FLAG, "show files with their folders" },
	{ "show-nr-samples", 'n', FOR_ANNOTATE, FLAG, "show sample counts, not percentages" },
	{ "show-total-period", 0, FOR_ANNOTATE, FLAG, "show period sums, not percentages" },
	{ "percent-limit", 0, FOR_ANNOTATE, VALUE("PERCENT"), "leave out functions below this" },
	{ "quiet", 'q', FOR_ANNOTATE, FLAG, "print no summary of what is missing" },
	{ "percent-type", 0, FOR_ANNOTATE | FOR_REPORT, VALUE("TYPE"),
	  "local-period (default), local-hits, global-period or global-hits" },
	{ "source", 0, FOR_ANNOTATE | FOR_REPORT, FLAG,
	  "show source among the instructions (default)" },
	{ "asm-raw", 0, FOR_ANNOTATE | FOR_REPORT, FLAG, "show the instructions' bytes" },
	{ "objdump", 0, FOR_LISTINGS, VALUE("PATH"),
	  "the disassembler (default: the first found that knows the target)" },
	{ "disassembler-style", 'M', FOR_LISTINGS, VALUE("STYLE"),
	  "options for the disassembler, such as intel" },
	{ "prefix", 0, FOR_LISTINGS, VALUE("DIR"), "look for source files under this folder" },
	{ "prefix-strip", 0, FOR_LISTINGS, VALUE("N"),
	  "first take this many folders off their paths" },

	/* diff */
	{ "compute", 'c', FOR_DIFF, VALUE("METHOD"),
	  "delta, delta-abs (default), ratio or wdiff:WEIGHT,WEIGHT" },
	{ "baseline-only", 'b', FOR_DIFF, FLAG,
	  "only rows that the baseline and another recording have" },
	{ "period", 'p', FOR_DIFF, FLAG, "add columns of period sums" },
	{ "order", 'o', FOR_DIFF, VALUE("N"),
	  "order rows by the Nth change (default 1), or by the baseline if 0" },

	/* export */
	{ "format", 0, FOR_EXPORT, VALUE("FORMAT"),
	  "folded, svg, pprof, firefox, speedscope, jsonl or html (default: by -o)" },
	{ "output", 'o', FOR_EXPORT, VALUE("FILE"),
	  "where to write (default -, standard output); .gz compresses" },
	{ "event", 'e', FOR_EXPORT, VALUE("NAME"), "the event to export" },
	{ "weight", 0, FOR_EXPORT, VALUE("period|samples"), "what a sample counts for" },
	{ "reverse", 0, FOR_EXPORT, FLAG, "start stacks at their leaves (folded, svg)" },
	{ "mark-kinds", 0, FOR_EXPORT, FLAG,
	  "end kernel, inlined and JIT frames with _[k], _[i] and _[j] (folded)" },
	{ "title", 0, FOR_EXPORT, VALUE("TEXT"), "the heading (default: the recording's name)" },
	{ "source", 0, FOR_EXPORT, FLAG,
	  "put the hot functions' source in the page (html; default)" },
	{ "baseline", 0, FOR_EXPORT, VALUE("FILE"),
	  "colour the flame graph by the change since this recording (svg)" },
	{ "baseline-symfs", 0, FOR_EXPORT, VALUE("DIR"), "--symfs for the baseline alone" },

	/* doctor */
	{ "json", 0, FOR_DOCTOR, FLAG, "print the findings as JSON" },

	/* archive */
	{ "output", 'o', FOR_ARCHIVE, VALUE("FILE"),
	  "the archive to write (default RECORDING.tar.zst)" },
	{ "source", 0, FOR_ARCHIVE, FLAG, "also add the source files of the sampled functions" },

	/* pack */
	{ "output", 'o', FOR_PACK, VALUE("FILE"), "the pack to write (default perf.pack)" },

	/* addr2line */
	{ "exe", 'e', FOR_ADDR2LINE, VALUE("FILE"), "the binary or debug file (default a.out)" },
	{ "addresses", 'a', FOR_ADDR2LINE, FLAG, "print each address before its answer" },
	{ "functions", 'f', FOR_ADDR2LINE, FLAG, "print function names" },
	{ "inlines", 'i', FOR_ADDR2LINE, FLAG, "also print the callers of an inlined function" },
	{ "demangle", 'C', FOR_ADDR2LINE, FLAG, "demangle function names" },
	{ "pretty-print", 'p', FOR_ADDR2LINE, FLAG, "print each frame on one line" },
	{ "basenames", 's', FOR_ADDR2LINE, FLAG, "leave out the directories of source files" },
	{ "section", 'j', FOR_ADDR2LINE, VALUE("NAME"), "take offsets in this section" },

	/* buildid-cache and buildid-list */
	{ "add", 'a', FOR_BUILDID_CACHE, VALUE("FILE,..."),
	  "copy binaries or debug files into the cache" },
	{ "update", 'u', FOR_BUILDID_CACHE, VALUE("FILE,..."),
	  "replace the cached copies of these files" },
	{ "remove", 'r', FOR_BUILDID_CACHE, VALUE("FILE,..."), "remove these builds" },
	{ "purge", 'p', FOR_BUILDID_CACHE, VALUE("FILE,..."),
	  "remove every build cached from these paths" },
	{ "purge-all", 'P', FOR_BUILDID_CACHE, FLAG, "remove everything" },
	{ "list", 'l', FOR_BUILDID_CACHE, FLAG, "list the cache" },
	{ "with-hits", 'H', FOR_BUILDID_LIST, FLAG,
	  "only binaries that samples and their stacks hit" },
	{ "kernel", 'k', FOR_BUILDID_LIST, FLAG, "print the running kernel's build id" },

	/* evlist */
	{ "verbose", 'v', FOR_EVLIST, FLAG, "show all of each event's attributes" },
	{ "freq", 'F', FOR_EVLIST, FLAG, "show each event's frequency or period" },
	{ "group", 'g', FOR_EVLIST, FLAG, "show which events form groups" },
	{ "trace-fields", 0, FOR_EVLIST, FLAG, "show the fields of tracepoints" },

	/* Running */
	{ "jobs", 'j', FOR_ANALYSES, VALUE("N"), "threads to use (default: one for each CPU)" },
	{ "timing", 0, FOR_ANALYSES, FLAG, "print on stderr where the time and memory went" },
	{ "help", 'h', FOR_ALL, FLAG, "print this help" },
	{ 0 },
};
