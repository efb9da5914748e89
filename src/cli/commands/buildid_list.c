#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "locate/places/cache.h"
#include "locate/places/host.h"
#include "pipeline/pipeline.h"

struct id_list {
	struct buffer *text;
	bool wants_hits;
	bool drops_repeats; /* Among several recordings, most binaries would come many times. */
	struct string_set lines;
	const char *cache; /* If not NULL, what it has is left out. */
};

static void add_id(struct id_list *list, const struct build_id *id, const char *path)
{
	AUTO_BUFFER struct buffer line = { 0 };

	if (list->cache && (!id->size || cache_has(list->cache, id)))
		return;
	buffer_format(&line, "%-40s ", build_id_format(id).hex);
	buffer_add_name(&line, path);
	/* ART's generated code comes in many pieces. */
	if ((!list->drops_repeats && !string_equals(path, ART_JIT_PATH)) ||
	    !string_set_has(&list->lines, buffer_string(&line)))
		buffer_format(list->text, "%s\n",
			      string_set_add(&list->lines, buffer_string(&line)));
}

static bool discard_batch(void *context __attribute__((unused)),
			  struct batch *batch __attribute__((unused)))
{
	return true;
}

static int compare_paths(const void *first, const void *second)
{
	return strcmp((*(struct binary *const *)first)->identity.path,
		      (*(struct binary *const *)second)->identity.path);
}

static void add_mapped(struct id_list *list, struct session *session, bool only_hit)
{
	const struct census *census = &session->census;
	VECTOR(struct binary *) hit = { 0 };
	bool has_ids = false;

	pipeline_run(session,
		     &(struct consumer){ .demand.stacks = only_hit, .emit = discard_batch });
	vector_for_each(binary, &session->binaries->binaries) {
		const struct binary_identity *identity = &(*binary)->identity;
		size_t index = (*binary)->index;

		if (index < census->binaries.count && census->binaries.items[index].samples &&
		    identity->kind != BINARY_NO_FILE)
			vector_push(&hit, *binary);
		if (!only_hit && identity->build_id.size)
			add_id(list, &identity->build_id, identity->path);
		has_ids |= identity->build_id.size != 0;
	}
	/* Of a recording without any ids, perf lists the paths that samples hit. */
	if (!only_hit)
		vector_sort(&hit, compare_paths);
	for (size_t i = 0; (only_hit || !has_ids) && i < hit.count; i++)
		add_id(list, &hit.items[i]->identity.build_id, hit.items[i]->identity.path);
	vector_free(&hit);
}

static bool add_recording(void *context, const struct opened_input *input,
			  struct error *err __attribute__((unused)))
{
	const struct recording_info *info = input->session->info;
	struct id_list *list = context;
	bool only_hit = list->wants_hits || info->is_pipe;

	/* Pipes, and files of newer perf, have their ids only in the mapping records. */
	if (only_hit || !info->build_ids.count)
		add_mapped(list, input->session, only_hit);
	for (size_t i = 0; !only_hit && i < info->build_ids.count; i++)
		add_id(list, &info->build_ids.items[i].id, info->build_ids.items[i].path);
	return true;
}

bool list_build_ids(const struct arguments *args, const char *input, const char *cache,
		    struct notes *notes, struct buffer *text, struct error *err)
{
	struct id_list list = { text, .wants_hits = arguments_flag(args, "with-hits", false),
				.cache = cache };
	struct analysis analysis;
	bool ok = analysis_open(&analysis, args, &(struct analysis_input){ .name = input }, notes,
				err);

	list.drops_repeats = analysis.list.is_set;
	ok = ok && input_reader_visit(&analysis.reader, add_recording, &list, err);
	string_set_free(&list.lines);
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
		return list_build_ids(args, NULL, NULL, notes, text, err);
	}
	if (!id.size)
		return error_set(err, ERROR_NO_DATA, "%s has no build id",
				 arguments_flag(args, "kernel", false) ? "the running kernel"
								       : input_path(args));
	buffer_format(text, "%s\n", build_id_format(&id).hex);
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
