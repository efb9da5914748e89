#include "cli/options.h"

#define FLAG OPTION_FLAG, NULL
#define VALUE(name) OPTION_VALUE, name
#define OPTIONAL(name) OPTION_OPTIONAL_VALUE, name

#define FOR_ALL (~0U)
/* The commands that look at samples, and so find binaries, unwind and filter. */
#define FOR_VIEWS (FOR_SCRIPT | FOR_REPORT | FOR_ANNOTATE | FOR_DIFF | FOR_EXPORT | FOR_DOCTOR)
#define FOR_ANALYSES (FOR_VIEWS | FOR_ARCHIVE)
#define FOR_READERS (FOR_ANALYSES | FOR_BUILDID_LIST | FOR_EVLIST)

const struct option option_table[] = {
	/* Input */
	{ "input", 'i', FOR_READERS & ~FOR_DIFF, VALUE("FILE"),
	  "the recording (default perf.data); - is standard input" },
	{ "force", 'f', FOR_READERS | FOR_BUILDID_CACHE, FLAG,
	  "read files that another user owns, as reperf always does" },

	/* Finding binaries */

	/* Stacks and names */

	/* Filters */

	/* script */

	/* report */

	/* annotate */

	/* diff */

	/* export */

	/* doctor */

	/* archive */

	/* addr2line */

	/* buildid-cache and buildid-list */

	/* evlist */
	{ "verbose", 'v', FOR_EVLIST, FLAG, "show all of each event's attributes" },
	{ "freq", 'F', FOR_EVLIST, FLAG, "show each event's frequency or period" },
	{ "group", 'g', FOR_EVLIST, FLAG, "show which events form groups" },
	{ "trace-fields", 0, FOR_EVLIST, FLAG, "show the fields of tracepoints" },

	/* Running */
	{ "help", 'h', FOR_ALL, FLAG, "print this help" },
	{ 0 },
};
