#include "cli/options/annotate_options.h"

#include <unistd.h>

bool annotate_read_tools(const struct analysis *analysis, struct annotator_options *out,
			 struct error *err)
{
	const struct arguments *args = analysis->args;
	const struct given_option *style = arguments_find(args, "disassembler-style");
	uint64_t strip = 0;

	if (!arguments_number(args, "prefix-strip", 0, UINT16_MAX, &strip, err))
		return false;
	*out = (struct annotator_options){
		.objdump = { .program = arguments_value(args, "objdump", NULL),
			     .style = style ? style->value : NULL,
			     .is_style_optional = style && style->is_default },
		.sources = { .symfs = analysis->reader.options.lookup.symfs,
			     .prefix = arguments_value(args, "prefix", NULL),
			     .prefix_strip = (unsigned)strip },
		.threads = analysis->threads,
		.notes = analysis->notes,
	};
	if (out->sources.prefix && access(out->sources.prefix, X_OK) != 0)
		return error_errno(err, "cannot open --prefix %s: %m", out->sources.prefix);
	return !strip || out->sources.prefix || error_usage(err, "--prefix-strip needs --prefix");
}

static bool read_percent_type(const char *text, struct percent_type *out, struct error *err)
{
	const char *dash = strchr(text, '-');

	out->is_global = string_starts_with(text, "global-");
	out->counts_samples = dash && string_equals(dash, "-hits");
	if (dash && (out->is_global || string_starts_with(text, "local-")) &&
	    (out->counts_samples || string_equals(dash, "-period")))
		return true;
	return error_usage(err,
			   "--percent-type takes local-period, global-period, local-hits or "
			   "global-hits, not '%s'",
			   text);
}

/* The later of the two counts, so that a flag overrides a setting. */
static enum cost_unit read_unit(const struct arguments *args)
{
	const struct given_option *period = arguments_find(args, "show-total-period");
	const struct given_option *samples = arguments_find(args, "show-nr-samples");

	if (samples && samples->is_negated)
		samples = NULL;
	if (period && !period->is_negated && (!samples || period > samples))
		return COST_PERIOD;
	return samples ? COST_SAMPLES : COST_PERCENT;
}

bool annotate_read_style(const struct arguments *args, struct listing_style *out, struct error *err)
{
	*out = (struct listing_style){
		.unit = read_unit(args),
		.shows_source = arguments_flag(args, "source", true),
		.shows_bytes = arguments_flag(args, "asm-raw", false),
		.full_paths = arguments_flag(args, "full-paths", false),
	};
	return read_percent_type(arguments_value(args, "percent-type", "local-period"),
				 &out->percent_type, err);
}
