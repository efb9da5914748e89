#include "cli/options/lookup.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/parallel.h"
#include "cli/embedding.h"
#include "cli/progress.h"
#include "locate/java/proguard.h"
#include "locate/symdir/symdirs.h"

char *cache_directory(const struct arguments *args)
{
	const char *given = arguments_value(args, "buildid-dir", getenv("PERF_BUILDID_DIR"));
	const char *home = getenv("HOME");

	if (given)
		return must_strdup(given);
	return home ? must_format("%s/.debug", home) : NULL;
}

/* A mistyped path would otherwise show only as missing names. */
static bool check_readable(const char *option, const char *path, struct error *err)
{
	return !path || access(path, R_OK) == 0 ||
	       error_errno(err, "cannot open --%s %s: %m", option, path);
}

static void show_download(const struct download *download)
{
	AUTO_BUFFER struct buffer line = { 0 };
	bool is_terminal = isatty(STDERR_FILENO);

	if (!is_terminal && !download->is_done)
		return;
	buffer_format(&line, "%sreperf: %s %s", is_terminal ? ERASE_LINE : "",
		      download->is_done ? "downloaded" : "downloading",
		      download->is_debug_file ? "debug data for " : "");
	buffer_add_name(&line, download->name);
	buffer_format(&line, ", %" PRIu64 " KiB", download->received >> 10);
	if (download->is_done)
		buffer_add_char(&line, '\n');
	else if (download->size)
		buffer_format(&line, " of %" PRIu64, download->size >> 10);
	fputs(buffer_string(&line), stderr);
}

static void hide_download(const struct download *download __attribute__((unused)))
{
}

/* Every field and sort key that needs source lines has "src" in its name. */
static bool asks_for_lines(const struct given_option *given)
{
	if (option_is(given->option, "inline"))
		return !given->is_negated;
	return given->value && strstr(given->value, "src") &&
	       (option_is(given->option, "fields") || option_is(given->option, "sort") ||
		option_is(given->option, "call-graph"));
}

static bool wants_kernel_lines(const struct arguments *args)
{
	vector_for_each(given, &args->options) {
		if (asks_for_lines(given))
			return true;
	}
	return args->command->bit & (FOR_ANNOTATE | FOR_ARCHIVE | FOR_PACK);
}

bool lookup_read_symdirs(struct lookup *lookup, const struct arguments *args, struct error *err)
{
	uint64_t threads = parallel_default_threads();
	size_t position = 0;

	for (const char *root; (root = arguments_next_value(args, "symdir", &position));) {
		if (!check_readable("symdir", root, err))
			return false;
		vector_push(&lookup->symdir_roots, root);
	}
	if (!arguments_number(args, "jobs", 1, PARALLEL_MAX_THREADS, &threads, err))
		return false;
	lookup->borrows_symdirs = args->embedding && args->embedding->share_symdirs;
	if (lookup->symdir_roots.count && lookup->borrows_symdirs)
		lookup->symdirs = args->embedding->share_symdirs(args->embedding->context,
								 lookup->symdir_roots.items,
								 lookup->symdir_roots.count);
	else if (lookup->symdir_roots.count)
		lookup->symdirs = symdirs_new(lookup->symdir_roots.items,
					      lookup->symdir_roots.count, (unsigned)threads);
	return true;
}

static bool read_mappings(struct lookup *lookup, const struct arguments *args, struct error *err)
{
	size_t position = 0;

	for (const char *path;
	     (path = arguments_next_value(args, "proguard-mapping-file", &position));) {
		if (!lookup->proguard)
			lookup->proguard = proguard_new();
		if (!proguard_add_file(lookup->proguard, path, err))
			return false;
	}
	return true;
}

void lookup_note_repeated_symfs(const struct arguments *args, struct notes *notes)
{
	size_t position = 0, count = 0;

	while (arguments_next_value(args, "symfs", &position))
		count++;
	if (count > 1)
		notes_add(
			notes,
			"only the last --symfs, %s, is used; to search several folders, give each "
			"with --symdir",
			arguments_value(args, "symfs", NULL));
}

void lookup_note_unused(const struct lookup *lookup, struct notes *notes)
{
	if (lookup->proguard)
		proguard_add_notes(lookup->proguard, notes);
}

bool lookup_read_options(struct lookup *lookup, const struct arguments *args, const char *symfs,
			 struct lookup_options *out, struct error *err)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	size_t position = 0;

	for (const char *vdso; (vdso = arguments_next_value(args, "vdso", &position));) {
		if (!check_readable("vdso", vdso, err))
			return false;
		vector_push(&lookup->vdsos, vdso);
	}
	if (!lookup_read_symdirs(lookup, args, err) || !read_mappings(lookup, args, err))
		return false;
	lookup->cache = cache_directory(args);
	*out = (struct lookup_options){
		.symfs = symfs ? symfs : arguments_value(args, "symfs", NULL),
		.symdirs = lookup->symdirs,
		.proguard = lookup->proguard,
		.cache = lookup->cache,
		.kallsyms = arguments_value(args, "kallsyms", NULL),
		.vmlinux = arguments_value(args, "vmlinux", NULL),
		.ignores_vmlinux = arguments_flag(args, "ignore-vmlinux", false),
		.keeps_kernel_mangled = !arguments_flag(args, "demangle-kernel", true),
		.wants_kernel_lines = wants_kernel_lines(args),
		.ignores_packed_names = args->command->bit == FOR_ANNOTATE,
		.addr2line = arguments_value(args, "addr2line", NULL),
		.vdsos = lookup->vdsos.items,
		.vdso_count = lookup->vdsos.count,
		.demangling = !arguments_flag(args, "demangle", true)  ? DEMANGLE_NEVER
			      : arguments_flag(args, "verbose", false) ? DEMANGLE_FULL
								       : DEMANGLE_SHORT,
	};
	if (servers && *servers)
		out->show_download = args->embedding ? hide_download : show_download;
	return outside_tool_exists(out->addr2line, err) &&
	       check_readable("symfs", out->symfs, err) &&
	       check_readable("kallsyms", out->kallsyms, err) &&
	       check_readable("vmlinux", out->vmlinux, err);
}

void lookup_free(struct lookup *lookup)
{
	if (!lookup->borrows_symdirs)
		symdirs_free(lookup->symdirs);
	proguard_free(lookup->proguard);
	vector_free(&lookup->symdir_roots);
	vector_free(&lookup->vdsos);
	free(lookup->cache);
}
