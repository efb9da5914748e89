#include "text/doctor.h"

#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"

static bool examine(const struct arguments *args, struct session *session, struct error *err)
{
	struct diagnosis diagnosis;
	struct profile *profile;
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	profile = profile_collect(session, &(struct profile_options){ .stacks = true });
	diagnosis_make(profile, &diagnosis);
	if (arguments_flag(args, "json", false))
		doctor_print_json(&out.text, &diagnosis);
	else
		doctor_print(&out.text, &diagnosis, arguments_flag(args, "verbose", false));
	diagnosis_free(&diagnosis);
	profile_free(profile);
	return output_finish(&out, err);
}

bool run_doctor(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct analysis analysis;
	bool ok = analysis_open(&analysis, args, NULL, NULL, notes, err) &&
		  examine(args, analysis.session, err);

	analysis.omits_summary = true;
	return analysis_close(&analysis, ok, err);
}
