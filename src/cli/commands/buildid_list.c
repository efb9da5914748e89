#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "locate/host.h"
#include "pipeline/pipeline.h"

static void print_id(struct buffer *text, const struct build_id *id, const char *path)
{
	buffer_format(text, path ? "%-40s " : "%s", build_id_format(id).hex);
	buffer_add_name(text, path ? path : "");
	buffer_add_char(text, '\n');
}

static bool discard_batch(void *context __attribute__((unused)),
			  struct batch *batch __attribute__((unused)))
{
	return true;
}

static void print_mapped(struct session *session, bool only_hit, struct buffer *text)
{
	const struct census *census = &session->census;

	pipeline_run(session,
		     &(struct consumer){ .demand.stacks = only_hit, .emit = discard_batch });
	vector_for_each(binary, &session->binaries->binaries) {
		const struct binary_identity *identity = &(*binary)->identity;
		size_t index = (*binary)->index;
		bool is_hit =
			index < census->binaries.count && census->binaries.items[index].samples;

		if (only_hit ? is_hit && identity->kind != BINARY_NO_FILE : identity->build_id.size)
			print_id(text, &identity->build_id, identity->path);
	}
}

static bool print_recording(const struct arguments *args, struct notes *notes, struct buffer *text,
			    struct error *err)
{
	struct analysis analysis;
	bool ok = analysis_open(&analysis, args, NULL, NULL, notes, err);

	if (ok) {
		const struct recording_info *info = analysis.session->info;
		bool only_hit = arguments_flag(args, "with-hits", false) || info->is_pipe;

		/* Pipes, and files of newer perf, have their ids only in the mapping records. */
		if (only_hit || !info->build_ids.count)
			print_mapped(analysis.session, only_hit, text);
		for (size_t i = 0; !only_hit && i < info->build_ids.count; i++)
			print_id(text, &info->build_ids.items[i].id, info->build_ids.items[i].path);
	}
	analysis.omits_summary = true;
	return analysis_close(&analysis, ok, err);
}

static bool print_ids(const struct arguments *args, struct notes *notes, struct buffer *text,
		      struct error *err)
{
	struct build_id id;
	struct elf_file *elf;

	if (arguments_flag(args, "kernel", false)) {
		id = host_kernel_build_id();
	} else if (elf_open(input_path(args), &elf, err)) {
		id = elf->build_id;
		elf_free(elf);
	} else {
		return print_recording(args, notes, text, err);
	}
	if (!id.size)
		return error_set(err, ERROR_NO_DATA, "%s has no build id",
				 arguments_flag(args, "kernel", false) ? "the running kernel"
								       : input_path(args));
	print_id(text, &id, NULL);
	return true;
}

bool run_buildid_list(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	if (print_ids(args, notes, &out.text, err))
		return output_finish(&out, err);
	output_abandon(&out);
	return false;
}
