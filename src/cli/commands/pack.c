#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "pack/sections.h"
#include "pipeline/packing.h"

static bool add_member(void *file, const struct opened_input *input, struct error *err)
{
	return session_pack(input->session, input->session->info->path, file, err);
}

bool run_pack(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct analysis analysis;
	struct output out;
	bool ok;
	if (!output_open(&out, arguments_value(args, "output", "perf.pack"), err))
		return false;
	pack_add_start(&out.text);
	ok = analysis_open(&analysis, args, NULL, notes, err) &&
	     input_reader_visit(&analysis.reader, add_member, &out.text, err);
	pack_add_section(&out.text, PACK_END, NULL, 0);
	return analysis_close(&analysis, ok && output_finish(&out, err), err);
}
