/* The layouts of --stdio and --stdio2. */
#include <inttypes.h>

#include "text/annotate/page.h"
#include "text/event_heading.h"
#include "text/report/table.h"

#define TAB_WIDTH 8
#define LINE_NUMBER_WIDTH 5
#define RULE_OVERHANG 4
#define SPEED_TITLES "   IPC Cycle"
#define LEAST_NOTED_FLOW 0.1 /* In percent. */

static struct profile_event *event_of(const struct annotate_page *page, size_t column)
{
	return page->listing->annotator->profile->events.items[page->events[column]];
}

static size_t columns_width(const struct annotate_page *page)
{
	return page->event_count * (cost_unit_width(page->options->style.unit) + 1);
}

static double percent_of(const struct annotate_page *page, const struct cost *costs, size_t column)
{
	size_t event = page->events[column];

	return listing_percent(page->listing, page->options->style.percent_type, event,
			       costs[event]);
}

double annotate_top_percent(const struct annotate_page *page, const struct cost *costs)
{
	double top = 0;

	for (size_t i = 0; i < page->event_count; i++)
		top = MAX(top, percent_of(page, costs, i));
	return top;
}

static void add_figure(const struct annotate_page *page, const struct cost *costs, size_t column)
{
	const struct annotate_options *options = page->options;
	size_t event = page->events[column];

	if (!costs) {
		buffer_add_repeated(page->out, ' ', cost_unit_width(options->style.unit));
		return;
	}
	report_begin_heat(page->out, percent_of(page, costs, column), options->has_colour);
	listing_add_figure(page->out, page->listing, &options->style, event, costs[event]);
	report_end_heat(page->out, percent_of(page, costs, column), options->has_colour);
}

void annotate_add_column(const struct annotate_page *page, const struct cost *costs, size_t column)
{
	buffer_add_char(page->out, ' ');
	add_figure(page, costs, column);
}

static void add_event_names(const struct annotate_page *page)
{
	VECTOR(struct profile_event *) events = { 0 };
	bool is_group = page->event_count > 1;

	for (size_t i = 0; i < page->event_count; i++) {
		vector_push(&events, event_of(page, i));
		is_group = is_group && event_of(page, i)->leader == event_of(page, 0)->leader;
	}
	heading_add_events(page->out, events.items, events.count, is_group);
	vector_free(&events);
}

static void add_symbol_line(const struct annotate_page *page)
{
	const struct elf_file *elf = binary_image(page->listing->binary);

	buffer_format(page->out, "%0*" PRIx64 " <", elf && !elf->is_64 ? 8 : 16,
		      page->listing->symbol->start);
	buffer_add_name(page->out, page->listing->name);
	buffer_add_text(page->out, ">:\n");
}

static void add_source(const struct annotate_page *page, const struct listing_row *row,
		       size_t width)
{
	buffer_format(page->out, "%-*" PRIu32 " ", (int)width, row->source.line);
	listing_add_source(page->out, &page->options->style, row);
	buffer_add_char(page->out, '\n');
}

/* For -l. *noted is the place that was last given. */
static void end_instruction(const struct annotate_page *page,
			    const struct listed_instruction *instruction,
			    const struct source_frame **noted)
{
	const struct source_frame *place =
		instruction->frame_count ? &instruction->frames[instruction->frame_count - 1]
					 : NULL;

	if (page->options->sums_lines && place && place->file &&
	    annotate_top_percent(page, instruction->costs) > LEAST_NOTED_PERCENT &&
	    !(*noted && (*noted)->line == place->line &&
	      string_equals((*noted)->file, place->file))) {
		buffer_add_text(page->out, " // ");
		listing_add_place(page->out, &page->options->style, place->file, place->line);
		*noted = place;
	}
	buffer_add_char(page->out, '\n');
}

static void add_ruled_title(const struct annotate_page *page)
{
	const struct listing_style *style = &page->options->style;
	struct buffer *out = page->out;
	size_t start = out->size, length;

	buffer_format(out, " %-*s|\tSource code & Disassembly of ", (int)columns_width(page),
		      cost_unit_title(style->unit));
	listing_add_binary(out, page->listing->annotator, page->listing->binary, style->full_paths);
	buffer_add_text(out, " for ");
	add_event_names(page);
	buffer_format(out, " (%" PRIu64 " samples, percent: %s)\n",
		      page->listing->totals[page->events[0]].samples,
		      percent_type_name(style->percent_type));
	length = out->size - start;
	buffer_add_repeated(out, '-', length + RULE_OVERHANG);
	buffer_add_char(out, '\n');
}

static void add_margin(const struct annotate_page *page, const char *text, size_t indent)
{
	buffer_add_repeated(page->out, ' ', columns_width(page));
	buffer_add_text(page->out, text);
	buffer_add_repeated(page->out, ' ', indent);
}

static const char *section_name(const struct listing *listing)
{
	const struct elf_file *elf = binary_image(listing->binary);

	for (size_t i = 0; elf && i < elf->section_count; i++) {
		const struct elf_section *section = &elf->sections[i];

		if ((section->flags & SHF_EXECINSTR) &&
		    listing->symbol->start - section->address < section->size)
			return section->name;
	}
	return ".text";
}

static size_t hex_width(uint64_t number)
{
	size_t width = 1;

	while (number >>= 4)
		width++;
	return width;
}

/* NULL if the listing has none. */
static const struct instruction_flow *flow_of(const struct annotate_page *page,
					      const struct listed_instruction *instruction)
{
	const struct listing *listing = page->listing;

	return listing->flows ? &listing->flows[instruction - listing->instructions.items] : NULL;
}

/* Of the runs that reach the next branch: how many joined here, and how many leave here. */
static void add_flow_shares(struct buffer *out, const struct instruction_flow *flow)
{
	double joined, left;

	if (!flow || !flow->passes_at_next_branch)
		return;
	joined = 100.0 * (double)flow->entries / (double)flow->passes_at_next_branch;
	left = 100.0 * (double)flow->taken / (double)flow->passes_at_next_branch;
	if (joined > LEAST_NOTED_FLOW || left > LEAST_NOTED_FLOW)
		buffer_add_text(out, "\t#");
	if (joined > LEAST_NOTED_FLOW)
		buffer_format(out, " +%.2f%%", joined);
	if (left <= LEAST_NOTED_FLOW)
		return;
	buffer_format(out, " -%.2f%%", left);
	if (flow->predicted || flow->mispredicted)
		buffer_format(out, " (p:%.2f%%)",
			      100.0 * (double)flow->predicted / (double)flow->taken);
}

static void add_addressed(const struct annotate_page *page, struct listing_widths widths,
			  const struct listed_instruction *instruction)
{
	struct buffer *out = page->out;

	for (size_t i = 0; i < page->event_count; i++)
		annotate_add_column(page, instruction->costs, i);
	buffer_add_text(out, " :   ");
	buffer_add_hex(out, instruction->address, 0);
	buffer_add_char(out, ':');
	buffer_add_repeated(out, ' ',
			    TAB_WIDTH - (hex_width(instruction->address) + 1) % TAB_WIDTH);
	if (page->options->style.shows_bytes)
		listing_add_bytes(out, page->listing, instruction, widths.bytes);
	buffer_add_name(out, instruction->text);
	add_flow_shares(out, flow_of(page, instruction));
}

void annotate_add_addresses(const struct annotate_page *page)
{
	const struct listing *listing = page->listing;
	struct listing_widths widths = listing_measure(listing);
	size_t width = hex_width(listing->symbol->end);
	const struct source_frame *noted = NULL;

	add_ruled_title(page);
	for (int i = 0; i < 3; i++)
		add_margin(page, " :\n", 0);
	add_margin(page, " : ", width + 1);
	buffer_add_text(page->out, "Disassembly of section ");
	buffer_add_name(page->out, section_name(listing));
	buffer_add_text(page->out, ":\n");
	add_margin(page, " :\n", 0);
	add_margin(page, " : ", width + 1);
	add_symbol_line(page);
	vector_for_each(row, &listing->rows) {
		if (row->instruction) {
			add_addressed(page, widths, row->instruction);
			end_instruction(page, row->instruction, &noted);
		} else if (page->options->style.shows_source) {
			add_margin(page, " : ", 0);
			add_source(page, row, width);
		}
	}
}

void annotate_add_title(const struct annotate_page *page)
{
	uint64_t frequency = event_of(page, 0)->frequency;
	struct buffer *out = page->out;
	struct cost all = { 0 };

	for (size_t i = 0; i < page->event_count; i++)
		cost_add(&all, page->listing->annotator->totals[page->events[i]]);
	heading_add_samples(out, all.samples, page->event_count);
	buffer_add_char(out, '\'');
	add_event_names(page);
	buffer_add_text(out, "', ");
	if (frequency)
		buffer_format(out, "%" PRIu64 " Hz, ", frequency);
	buffer_format(out, "Event count (approx.): %" PRIu64 ", [percent: %s]\n", all.period,
		      percent_type_name(page->options->style.percent_type));
	buffer_add_name(out, page->listing->name);
	buffer_add_text(out, "() ");
	listing_add_binary(out, page->listing->annotator, page->listing->binary, true);
	buffer_add_char(out, '\n');
}

static void add_speed(struct buffer *out, const struct instruction_flow *flow)
{
	if (flow->instructions_per_cycle > 0)
		buffer_format(out, "%5.2f ", flow->instructions_per_cycle);
	else
		buffer_add_repeated(out, ' ', strlen(SPEED_TITLES) / 2);
	if (flow->average_cycles)
		buffer_format(out, "%5" PRIu64 " ", flow->average_cycles);
	else
		buffer_add_repeated(out, ' ', strlen(SPEED_TITLES) / 2);
}

static void add_labelled(const struct annotate_page *page, struct listing_widths widths,
			 const struct listed_instruction *instruction)
{
	struct buffer *out = page->out;
	bool has_samples = false;

	for (size_t i = 0; i < page->event_count; i++)
		has_samples = has_samples || instruction->costs[page->events[i]].samples;
	for (size_t i = 0; i < page->event_count; i++) {
		add_figure(page, has_samples ? instruction->costs : NULL, i);
		buffer_add_char(out, ' ');
	}
	if (page->listing->has_cycles)
		add_speed(out, flow_of(page, instruction));
	if (instruction->is_label) {
		buffer_add_hex(out, instruction->address - page->listing->symbol->start,
			       widths.offset + 1);
		buffer_add_text(out, ": ");
	} else {
		buffer_add_repeated(out, ' ', widths.offset + 3);
	}
	buffer_add_text(out, instruction_arrow_text(instruction, true));
	buffer_add_char(out, ' ');
	listing_add_brief(out, page->listing, &page->options->style, widths, instruction);
}

void annotate_add_labels(const struct annotate_page *page)
{
	struct listing_widths widths = listing_measure(page->listing);
	const char *speed_titles = page->listing->has_cycles ? SPEED_TITLES : "";
	size_t indent = strlen(speed_titles) + widths.offset + 3;
	const struct source_frame *noted = NULL;

	annotate_add_title(page);
	buffer_add_padded_name(page->out, cost_unit_title(page->options->style.unit),
			       -(int)(columns_width(page) - 1));
	buffer_add_padded_name(page->out, speed_titles, -(int)(indent + 1));
	add_symbol_line(page);
	vector_for_each(row, &page->listing->rows) {
		if (row->instruction) {
			add_labelled(page, widths, row->instruction);
			end_instruction(page, row->instruction, &noted);
		} else if (page->options->style.shows_source) {
			add_margin(page, "", indent);
			add_source(page, row, LINE_NUMBER_WIDTH);
		}
	}
}
