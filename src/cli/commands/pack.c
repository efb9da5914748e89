#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/export_guard.h"
#include "inputs/pack_inputs.h"

static bool write_pack(struct analysis *analysis, const char *path, struct error *err)
{
	struct output out;

	if (!output_open(&out, path, err))
		return false;
	export_guard_access(&analysis->list, &out);
	if ((!output_is_terminal(&out) ||
	     error_usage(err, "a pack is not for a terminal; name a file with -o")) &&
	    pack_inputs(&analysis->reader, &out, err) && notes_check(analysis->notes, err))
		return output_finish(&out, err);
	output_abandon(&out);
	return false;
}

bool run_pack(const struct arguments *args, struct notes *notes, struct error *err)
{
	const char *path = arguments_value(args, "output", "perf.pack");
	struct analysis_input input = { .is_operands = args->operands.count };
	struct analysis analysis;
	bool ok;

	if (input.is_operands && arguments_find(args, "input"))
		return error_usage(err, "name the recordings with -i or as operands, not both");
	for (size_t i = 0; i < MAX(args->operands.count, 1); i++) {
		if (!export_guard_inputs(
			    args, input.is_operands ? args->operands.items[i] : input_path(args),
			    path, err))
			return false;
	}
	ok = analysis_open(&analysis, args, &input, notes, err) &&
	     export_guard_list(&analysis.list, path, err) && write_pack(&analysis, path, err);
	ok = analysis_close(&analysis, ok, err);
	if (ok && !arguments_find(args, "output"))
		notes_add(notes, "wrote %s; every command takes it with -i", path);
	return ok;
}
