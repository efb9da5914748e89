#include "cli/hand_over.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"

/*
 * "HASH:COUNT": this many programs named perf were given the command line of this hash. If it
 * comes back, they were copies of reperf or scripts that run it, and the next one is tried.
 */
#define TRIED_VARIABLE "REPERF_HANDED_OVER"

static bool is_among(const char *word, const char *words)
{
	AUTO_FREE char *enclosed = must_format(" %s ", word);

	return !strchr(word, ' ') && strstr(words, enclosed);
}

/* The index of the first word that is none of perf's own options. */
static int find_command(int argc, char **argv)
{
	int at = 1;

	while (at < argc && argv[at][0] == '-')
		at += is_among(argv[at], " --buildid-dir --debug --debug-file --debugfs-dir ") ? 2
											       : 1;
	return at;
}

static bool is_perfs_job(int argc, char **argv)
{
	int at = find_command(argc, argv);
	bool is_named_perf = string_equals(path_base_name(argv[0]), "perf");

	/* Whoever asks a program named perf for its version wants to know what it can record. */
	if (at >= argc || string_equals(argv[at], "version"))
		return is_named_perf && argc > 1 && !is_among(argv[1], " -h --help ");
	if (command_has_two_words(argc - at, argv + at))
		return false;
	if (string_equals(argv[at], "script"))
		return at + 1 < argc && string_equals(argv[at + 1], "record");
	if (string_equals(argv[at], "c2c"))
		return at + 1 < argc && string_starts_with(argv[at + 1], "rec");
	return is_among(argv[at],
			" bench check config daemon data ftrace inject iostat kallsyms kmem "
			"kvm kwork list lock mem probe record sched stat test timechart top "
			"trace ");
}

static bool is_another_program(const char *path)
{
	struct stat self, other;

	if (stat(path, &other) != 0 || !S_ISREG(other.st_mode) || access(path, X_OK) != 0)
		return false;
	return stat("/proc/self/exe", &self) != 0 || self.st_dev != other.st_dev ||
	       self.st_ino != other.st_ino;
}

void hand_over_to_perf(int argc, char **argv)
{
	AUTO_FREE char *folders = must_strdup(getenv("PATH") ?: "/usr/bin:/bin");
	AUTO_FREE char *mark = NULL;
	const char *before = getenv(TRIED_VARIABLE);
	char *own_name = argv[0];
	uint64_t hash = 0, tried = 0, count = 0;

	if (argc < 2 || !is_perfs_job(argc, argv))
		return;
	for (int i = 1; i < argc; i++)
		hash = hash_combine(hash, hash_string(argv[i]));
	mark = must_format("%" PRIx64 ":", hash);
	if (before && string_starts_with(before, mark))
		string_to_number(before + strlen(mark), &tried);
	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		AUTO_FREE char *path = must_format("%s/perf", *folder ? folder : ".");
		AUTO_FREE char *now = must_format("%s%" PRIu64, mark, ++count);

		if (count <= tried || !is_another_program(path) ||
		    setenv(TRIED_VARIABLE, now, true) != 0)
			continue;
		argv[0] = path;
		execv(path, argv);
		argv[0] = own_name;
	}
}
