#include "text/script/executed.h"

#include <inttypes.h>

#include "perfdata/branch_stack.h"
#include "present/source_line.h"
#include "unwind/frame_cache.h"
#include "unwind/frame_code.h"
#include "unwind/frame_name.h"

/* Code that seems to run straight for longer than this has lost a branch. */
#define LONGEST_BLOCK 16368
/* If the sample lies before the last target, a branch is missing; it is sought this far. */
#define MISSING_BRANCH_REACH 128
#define BRANCH_TEXT_WIDTH 30
#define LETTER_COUNT 26

/* What is kept for each instruction that is printed. */
struct known_instruction {
	const struct frame *frame;
	const struct symbol *symbol;
	struct bytes bytes; /* Empty if the code is missing. */
	bool always_leaves;
	const char *text; /* Of its bytes. */
};

struct execution_printer {
	struct session *session;
	const struct script_options *options;
	struct instruction_printer *instructions;
	unsigned counter_width; /* In bits. */
	struct frame_cache known;
	pthread_mutex_t lock; /* For the arena. */
	struct arena arena;
};

/* One sample's text on its way. */
struct execution_text {
	struct execution_printer *printer;
	const struct batch *batch;
	const struct entry *entry;
	uint64_t fields;
	struct buffer *text;
	const struct symbol *symbol; /* The last to be named. */
	uint64_t cycles;
};

struct execution_printer *execution_printer_new(struct session *session,
						const struct script_options *options,
						struct instruction_printer *instructions)
{
	struct execution_printer *printer = NEW(struct execution_printer);

	printer->session = session;
	printer->options = options;
	printer->instructions = instructions;
	printer->counter_width =
		(unsigned)MIN(recording_cpu_capability(session->info, "branch_counter_width"), 8);
	frame_cache_init(&printer->known);
	pthread_mutex_init(&printer->lock, NULL);
	return printer;
}

void execution_printer_free(struct execution_printer *printer)
{
	if (!printer)
		return;
	frame_cache_free(&printer->known);
	pthread_mutex_destroy(&printer->lock);
	arena_free(&printer->arena);
	free(printer);
}

static const struct known_instruction *learn_instruction(struct execution_printer *printer,
							 const struct frame *frame)
{
	struct known_instruction made = { .frame = frame }, *kept;
	AUTO_BUFFER struct buffer text = { 0 };
	struct instruction decoded;

	made.bytes = instruction_find(frame, &decoded).bytes;
	if (made.bytes.size) {
		made.symbol = frame_function(frame);
		made.always_leaves = !decoded.may_fall_through && !decoded.predicate &&
				     decoded.flow >= FLOW_CALL && decoded.flow <= FLOW_RETURN;
	} else if (frame->binary->identity.kind != BINARY_NO_FILE) {
		notes_add(
			printer->session->notes,
			"the instructions that ran in %s are left out, for want of its code; put the file under --symfs",
			frame->binary->identity.path);
	}
	buffer_add_text(&text, "insn: ");
	for (size_t i = 0; i < made.bytes.size; i++)
		buffer_format(&text, "%02x ", made.bytes.data[i]);
	pthread_mutex_lock(&printer->lock);
	made.text = arena_strdup(&printer->arena, buffer_string(&text));
	kept = arena_copy(&printer->arena, &made, sizeof(made));
	pthread_mutex_unlock(&printer->lock);
	frame_cache_put(&printer->known, frame, kept);
	return kept;
}

/* The one that lies this far after a step. NULL if its code is missing. */
static const struct known_instruction *instruction_at(struct execution_printer *printer,
						      const struct step *step, uint64_t distance)
{
	const struct frame *frame =
		distance ? frame_table_get(&printer->session->frames, step->frame->binary,
					   step->frame->offset + distance, FRAME_EXACT)
			 : step->frame;
	const struct known_instruction *known =
		frame_cache_get(&printer->known, frame) ?: learn_instruction(printer, frame);

	return known->bytes.size ? known : NULL;
}

static void add_source_line(const struct execution_text *run, const struct frame *frame)
{
	struct frame_name name;
	const struct source_frame *source = &name.chain.frames[0];

	frame_name_find(frame, NAME_LINE, &name);
	source_line_add(run->text, source->file, source->file ? source->line : 0,
			run->printer->options->full_source_path);
}

static void name_function(struct execution_text *run, const struct known_instruction *instruction)
{
	struct frame_name name;

	if (!instruction->symbol || instruction->symbol == run->symbol)
		return;
	run->symbol = instruction->symbol;
	frame_name_find(instruction->frame, NAME_SYMBOL, &name);
	buffer_add_char(run->text, '\t');
	buffer_add_name(run->text, name.chain.frames[0].function ?: "[unknown]");
	if (name.symbol_offset)
		buffer_format(run->text, "+%" PRIu64, name.symbol_offset);
	buffer_add_char(run->text, ':');
	if (run->fields & FIELD_SRCLINE) {
		buffer_add_char(run->text, '\t');
		add_source_line(run, instruction->frame);
	}
	buffer_add_char(run->text, '\n');
}

static void start_line(struct execution_text *run, const struct known_instruction *instruction,
		       uint64_t address, size_t width)
{
	const char *words =
		run->fields & FIELD_BRSTACKDISASM
			? instruction_text(run->printer->instructions, instruction->frame)
			: "";

	name_function(run, instruction);
	buffer_add_char(run->text, '\t');
	/* A zero for each leading empty digit makes it 16 digits long. */
	buffer_add_repeated(run->text, '0', (size_t)__builtin_clzll(address | 1) / 4);
	buffer_add_hex(run->text, address, 0);
	buffer_add_char(run->text, '\t');
	buffer_add_padded_name(run->text, *words ? words : instruction->text, -(int)width);
	if (run->fields & FIELD_BRSTACKINSNLEN) {
		buffer_add_text(run->text, "\tilen: ");
		buffer_add_unsigned(run->text, instruction->bytes.size, 0, ' ');
	}
}

static void print_instruction(struct execution_text *run,
			      const struct known_instruction *instruction, uint64_t address)
{
	start_line(run, instruction, address, 0);
	buffer_add_char(run->text, '\n');
}

/* The events with counters are lettered in the recording's order. A + marks a counter that is full.
 */
static void print_counters(const struct execution_text *run, size_t index)
{
	const struct event *own = run->entry->record.event;
	uint64_t counters = sample_branch_counters(own, &run->entry->sample, index);
	unsigned width = run->printer->counter_width, full = (1U << width) - 1, number = 0;
	size_t start;

	buffer_add_text(run->text, "br_cntr: ");
	start = run->text->size;
	vector_for_each(event, &run->printer->session->info->events) {
		unsigned count = counters & full;

		if (!((*event)->attr.branch_sample_type & BRANCH_COUNTERS))
			continue;
		if ((*event)->leader == own->leader) {
			buffer_add_repeated(run->text, (char)('A' + number % LETTER_COUNT), count);
			buffer_add_text(run->text, count && count == full ? "+" : "");
			counters >>= width;
		}
		number++;
	}
	buffer_add_text(run->text, run->text->size == start ? "-\t" : "\t");
}

/* count is that of the instructions in the block that it ends; 0 if unknown. */
static void print_branch(struct execution_text *run, const struct known_instruction *instruction,
			 size_t index, unsigned count)
{
	struct branch branch = sample_branch(run->entry->record.event, &run->entry->sample, index);

	start_line(run, instruction, branch.from, BRANCH_TEXT_WIDTH);
	buffer_add_char(run->text, '\t');
	if (run->fields & FIELD_SRCLINE) {
		buffer_add_text(run->text, " srcline: ");
		add_source_line(run, instruction->frame);
		buffer_add_char(run->text, '\t');
	}
	if (run->fields & FIELD_BRCNTR)
		print_counters(run, index);
	buffer_add_text(run->text, branch.is_predicted ? "# PRED" : "#");
	buffer_add_text(run->text, branch.is_mispredicted ? " MISPRED" : "");
	buffer_add_text(run->text, branch.in_transaction ? " INTX" : "");
	buffer_add_text(run->text, branch.is_abort ? " ABORT" : "");
	run->cycles += branch.cycles;
	if (branch.cycles)
		buffer_format(run->text, " %u cycles [%" PRIu64 "]", branch.cycles, run->cycles);
	if (branch.cycles && count)
		buffer_format(run->text, " %.2f IPC",
			      (double)((float)count / (float)branch.cycles));
	buffer_add_char(run->text, '\n');
}

/* The block that ends with the branch at index. */
static void print_block(struct execution_text *run, const struct step *start, size_t index)
{
	const struct step *end = batch_branch_ends(run->batch, run->entry, index);
	uint64_t length = end->address - start->address, distance = 0;
	const struct known_instruction *instruction = NULL;

	if (!start->address || length > LONGEST_BLOCK || !instruction_at(run->printer, start, 0))
		return;
	for (unsigned count = 1;
	     distance <= length && (instruction = instruction_at(run->printer, start, distance));
	     count++) {
		if (distance == length) {
			print_branch(run, instruction, index, count);
			return;
		}
		print_instruction(run, instruction, start->address + distance);
		distance += instruction->bytes.size;
	}
	buffer_add_text(run->text, "\tmismatch of LBR data and executable\n");
}

/* The CPU may have taken a branch or two more between freezing its stack and the sample. */
static void print_last_block(struct execution_text *run, const struct step *start)
{
	const struct step *sampled = &run->entry->leaf;
	uint64_t length = sampled->address < start->address ? MISSING_BRANCH_REACH
							    : sampled->address - start->address;
	const struct known_instruction *instruction =
		start->address ? instruction_at(run->printer, start, 0) : NULL;

	if (!instruction || length > LONGEST_BLOCK) {
		instruction = instruction_at(run->printer, sampled, 0);
		if (instruction)
			print_instruction(run, instruction, sampled->address);
		return;
	}
	for (uint64_t distance = 0;
	     distance <= length && (instruction = instruction_at(run->printer, start, distance));
	     distance += instruction->bytes.size) {
		print_instruction(run, instruction, start->address + distance);
		if (instruction->always_leaves && start->address + distance != sampled->address) {
			buffer_add_text(run->text, "\t... not reaching sample ...\n");
			return;
		}
	}
}

void execution_print(struct execution_printer *printer, const struct batch *batch,
		     const struct entry *entry, uint64_t fields, struct buffer *text)
{
	struct execution_text run = {
		.printer = printer, .batch = batch, .entry = entry, .fields = fields, .text = text
	};
	uint64_t most_blocks = printer->options->most_blocks;
	const struct known_instruction *oldest;
	struct branch newest;
	size_t index;

	if (!entry->sample.branch_count || !event_has_every_branch(entry->record.event))
		return;
	index = (size_t)MIN(entry->sample.branch_count - 1, most_blocks ?: SIZE_MAX);
	buffer_add_char(text, '\n');
	/* Where the oldest branch's block started is not known. */
	oldest = instruction_at(printer, batch_branch_ends(batch, entry, index), 0);
	if (oldest)
		print_branch(&run, oldest, index, 0);
	for (; index; index--)
		print_block(&run, &batch_branch_ends(batch, entry, index)[1], index - 1);
	newest = sample_branch(entry->record.event, &entry->sample, 0);
	if (newest.from != entry->leaf.address && !newest.is_abort)
		print_last_block(&run, &batch_branch_ends(batch, entry, 0)[1]);
}
