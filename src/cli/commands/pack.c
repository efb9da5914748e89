#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "pack/sections.h"
#include "pipeline/packing.h"

bool run_pack(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct analysis analysis;
	struct output out;
	bool ok;
	if (!output_open(&out, arguments_value(args, "output", "perf.pack"), err))
		return false;
	pack_add_start(&out.text);
	ok = analysis_open(&analysis, args, NULL, NULL, notes, err) &&
	     session_pack(analysis.session, input_path(args), &out.text, err);
	pack_add_section(&out.text, PACK_END, NULL, 0);
	return analysis_close(&analysis, ok && output_finish(&out, err), err);
}
