#include "text/doctor.h"

#include <inttypes.h>

#include "base/json.h"
#include "present/wait_advice.h"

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

void doctor_print(struct buffer *text, const struct verdict *verdict, bool all_causes)
{
	size_t count = verdict->advice.count;
	size_t shown = all_causes ? count : MIN(count, CAUSES_ON_A_SCREEN);
	uint64_t taken = verdict->counts.samples + verdict->counts.lost_samples;

	buffer_format(text, "%-14s%6" PRIu64 "\n", "Samples", verdict->counts.samples);
	if (verdict->counts.judged_stacks)
		print_share(text, "Whole stacks", verdict->counts.whole_stacks,
			    verdict->counts.judged_stacks);
	else
		buffer_add_text(
			text,
			"Whole stacks  unknown: there are none, or their last frames have no names\n");
	if (verdict->counts.stitched_stacks)
		print_share(text, "Stitched", verdict->counts.stitched_stacks,
			    verdict->counts.unwound_stacks);
	print_share(text, "Named frames", verdict->counts.named_frames, verdict->counts.frames);
	print_share(text, "Lost samples", verdict->counts.lost_samples, taken);
	buffer_add_text(text, count ? "\nCauses, by the share of samples that they affect:\n"
				    : "\nNothing is wrong.\n");
	for (size_t i = 0; i < shown; i++)
		print_advice(text, &verdict->advice.items[i], taken);
	if (shown < count)
		buffer_format(text, "and %zu smaller ones; -v lists them\n", count - shown);
}

void doctor_note_waits(const struct verdict *verdict, struct notes *notes)
{
	for (enum wait_lack lack = 0; lack < WAIT_LACK_COUNT; lack++) {
		if (verdict->wait_lacks >> lack & 1)
			notes_add(notes, "for waiting time: %s; %s", wait_advice_for(lack)->problem,
				  wait_advice_for(lack)->remedy);
	}
}

static void print_json_waits(struct buffer *text, unsigned lacks)
{
	const char *separator = "";

	buffer_add_text(text, "  \"waits\": [");
	for (enum wait_lack lack = 0; lack < WAIT_LACK_COUNT; lack++) {
		const struct wait_advice *advice = wait_advice_for(lack);

		if (!(lacks >> lack & 1))
			continue;
		buffer_format(
			text,
			"%s\n    {\"cause\": \"%s\", \"problem\": \"%s\", \"remedy\": \"%s\"}",
			separator, advice->cause, advice->problem, advice->remedy);
		separator = ",";
	}
	buffer_add_text(text, "\n  ],\n");
}

static void print_json_advice(struct buffer *text, const struct advice *advice)
{
	buffer_format(text, "\n    {\"cause\": \"%s\", \"samples\": %" PRIu64 ", \"binary\": ",
		      advice->cause, advice->samples);
	json_add_name(text, advice->binary_path);
	buffer_add_text(text, ", \"build_id\": ");
	if (advice->build_id.size)
		json_add_name(text, build_id_format(&advice->build_id).hex);
	else
		json_add_name(text, NULL);
	buffer_add_text(text, ", \"problem\": ");
	json_add_name(text, advice->problem);
	buffer_add_text(text, ", \"remedy\": ");
	json_add_name(text, advice->remedy);
	buffer_add_char(text, '}');
}

void doctor_print_json(struct buffer *text, const struct verdict *verdict)
{
	const struct {
		const char *name;
		uint64_t value;
	} counts[] = {
		{ "samples", verdict->counts.samples },
		{ "unwound_stacks", verdict->counts.unwound_stacks },
		{ "judged_stacks", verdict->counts.judged_stacks },
		{ "whole_stacks", verdict->counts.whole_stacks },
		{ "stitched_stacks", verdict->counts.stitched_stacks },
		{ "frames", verdict->counts.frames },
		{ "named_frames", verdict->counts.named_frames },
		{ "lost_samples", verdict->counts.lost_samples },
	};

	buffer_add_text(text, "{\n");
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		buffer_format(text, "  \"%s\": %" PRIu64 ",\n", counts[i].name, counts[i].value);
	print_json_waits(text, verdict->wait_lacks);
	buffer_add_text(text, "  \"findings\": [");
	for (size_t i = 0; i < verdict->advice.count; i++) {
		if (i)
			buffer_add_char(text, ',');
		print_json_advice(text, &verdict->advice.items[i]);
	}
	buffer_add_text(text, "\n  ]\n}\n");
}
