#include "text/doctor.h"

#include <inttypes.h>

#include "base/json.h"
#include "present/advice.h"

#define CAUSES_ON_A_SCREEN 6

/* Rounded towards the middle, so that only all is 100% and only none is 0%. */
static double percent(uint64_t part, uint64_t whole)
{
	double share = whole ? 100.0 * (double)part / (double)whole : 0;

	return part && part < whole ? MIN(MAX(share, 0.1), 99.9) : share;
}

static void print_share(struct buffer *text, const char *label, uint64_t part, uint64_t whole)
{
	buffer_format(text, "%-14s%5.1f%%  (%" PRIu64 " of %" PRIu64 ")\n", label,
		      percent(part, whole), part, whole);
}

static void print_advice(struct buffer *text, const struct advice *advice, uint64_t samples)
{
	if (advice->samples)
		buffer_format(text, "%5.1f%%  ", percent(advice->samples, samples));
	else
		buffer_add_text(text, "  note  ");
	buffer_add_name(text, advice->problem);
	buffer_add_text(text, "\n        remedy: ");
	buffer_add_name(text, advice->remedy);
	buffer_add_char(text, '\n');
}

void doctor_print(struct buffer *text, const struct diagnosis *diagnosis, bool all_causes)
{
	struct advice_list list = advice_list_make(diagnosis);
	size_t count = list.all.count;
	size_t shown = all_causes ? count : MIN(count, CAUSES_ON_A_SCREEN);
	uint64_t taken = diagnosis->samples + diagnosis->lost_samples;

	buffer_format(text, "%-14s%6" PRIu64 "\n", "Samples", diagnosis->samples);
	if (diagnosis->unwound_stacks)
		print_share(text, "Whole stacks", diagnosis->whole_stacks,
			    diagnosis->unwound_stacks);
	else
		buffer_add_text(
			text,
			"Whole stacks  unknown: only those of --call-graph dwarf can be checked\n");
	if (diagnosis->stitched_stacks)
		print_share(text, "Stitched", diagnosis->stitched_stacks,
			    diagnosis->unwound_stacks);
	print_share(text, "Named frames", diagnosis->named_frames, diagnosis->frames);
	print_share(text, "Lost samples", diagnosis->lost_samples, taken);
	buffer_add_text(text, count ? "\nCauses, by the share of samples that they affect:\n"
				    : "\nNothing is wrong.\n");
	for (size_t i = 0; i < shown; i++)
		print_advice(text, &list.all.items[i], taken);
	if (shown < count)
		buffer_format(text, "and %zu smaller ones; -v lists them\n", count - shown);
	advice_list_free(&list);
}

static void print_json_advice(struct buffer *text, const struct advice *advice)
{
	const struct binary_identity *identity = advice->binary ? &advice->binary->identity : NULL;

	buffer_format(text, "\n    {\"cause\": \"%s\", \"samples\": %" PRIu64 ", \"binary\": ",
		      advice->cause, advice->samples);
	json_add_name(text, identity ? identity->path : NULL);
	buffer_add_text(text, ", \"build_id\": ");
	if (identity && identity->build_id.size)
		json_add_name(text, build_id_format(&identity->build_id).hex);
	else
		json_add_name(text, NULL);
	buffer_add_text(text, ", \"problem\": ");
	json_add_name(text, advice->problem);
	buffer_add_text(text, ", \"remedy\": ");
	json_add_name(text, advice->remedy);
	buffer_add_char(text, '}');
}

void doctor_print_json(struct buffer *text, const struct diagnosis *diagnosis)
{
	const struct {
		const char *name;
		uint64_t value;
	} counts[] = {
		{ "samples", diagnosis->samples },
		{ "unwound_stacks", diagnosis->unwound_stacks },
		{ "whole_stacks", diagnosis->whole_stacks },
		{ "stitched_stacks", diagnosis->stitched_stacks },
		{ "frames", diagnosis->frames },
		{ "named_frames", diagnosis->named_frames },
		{ "lost_samples", diagnosis->lost_samples },
	};
	struct advice_list list = advice_list_make(diagnosis);

	buffer_add_text(text, "{\n");
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		buffer_format(text, "  \"%s\": %" PRIu64 ",\n", counts[i].name, counts[i].value);
	buffer_add_text(text, "  \"findings\": [");
	for (size_t i = 0; i < list.all.count; i++) {
		if (i)
			buffer_add_char(text, ',');
		print_json_advice(text, &list.all.items[i]);
	}
	buffer_add_text(text, "\n  ]\n}\n");
	advice_list_free(&list);
}
