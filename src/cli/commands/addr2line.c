#include <errno.h>
#include <unistd.h>

#include "base/output.h"
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/options/lookup.h"
#include "text/address_lines.h"

#define READ_SIZE ((size_t)1 << 20)
#define MAX_LINE_SIZE ((size_t)1 << 20)
#define QUESTIONS_PER_TASK 256

/* The questions that are waiting, and their answers. */
struct address_batch {
	struct address_lines printer;
	unsigned threads;
	VECTOR(const char *) questions;
	struct buffer *answers; /* One for each task. */
	struct output out;
};

static void answer_task(void *context, size_t task, unsigned worker)
{
	struct address_batch *batch = context;
	size_t first = task * QUESTIONS_PER_TASK;
	struct buffer text = { 0 };

	(void)worker;
	for (size_t i = first; i < MIN(first + QUESTIONS_PER_TASK, batch->questions.count); i++)
		address_lines_answer(&batch->printer, batch->questions.items[i], &text);
	batch->answers[task] = text;
}

static void answer_all(struct address_batch *batch)
{
	size_t tasks = (batch->questions.count + QUESTIONS_PER_TASK - 1) / QUESTIONS_PER_TASK;

	batch->answers = must_zalloc(tasks, sizeof(*batch->answers));
	parallel_for(batch->threads, tasks, answer_task, batch);
	for (size_t i = 0; i < tasks; i++) {
		output_write(&batch->out, batch->answers[i].data, batch->answers[i].size);
		buffer_free(&batch->answers[i]);
	}
	free(batch->answers);
	batch->questions.count = 0;
}

/* Leaves an unfinished last line in input. */
static void answer_whole_lines(struct address_batch *batch, struct buffer *input)
{
	char *line = input->data, *end = input->data + input->size, *newline;

	for (; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
		*newline = '\0';
		vector_push(&batch->questions, line);
	}
	answer_all(batch);
	input->size = (size_t)(end - line);
	memmove(input->data, line, input->size);
}

/* Whatever one read gives is answered before the next, since the asker may be waiting. */
static bool answer_input(struct address_batch *batch, struct error *err)
{
	AUTO_BUFFER struct buffer input = { 0 };
	ssize_t size;

	while (!batch->out.write_errno &&
	       (size = read(STDIN_FILENO, buffer_reserve(&input, READ_SIZE), READ_SIZE))) {
		if (size < 0 && errno != EINTR)
			return error_errno(err, "cannot read standard input: %s", strerror(errno));
		input.size += (size_t)MAX(size, 0);
		answer_whole_lines(batch, &input);
		if (input.size > MAX_LINE_SIZE)
			return error_set(err, ERROR_LIMIT,
					 "standard input has a line of over 1 MiB; give one "
					 "hexadecimal address on each");
	}
	if (input.size) {
		vector_push(&batch->questions, buffer_string(&input));
		answer_all(batch);
	}
	return true;
}

static bool answer(struct address_batch *batch, const struct arguments *args, struct error *err)
{
	bool ok = true;

	if (!output_open(&batch->out, "-", err))
		return false;
	vector_for_each(operand, &args->operands)
		vector_push(&batch->questions, *operand);
	if (batch->questions.count)
		answer_all(batch);
	else
		ok = answer_input(batch, err);
	vector_free(&batch->questions);
	if (!ok)
		output_abandon(&batch->out);
	return ok && output_finish(&batch->out, err);
}

static bool choose_section(struct address_lines *printer, const char *name, struct error *err)
{
	const struct elf_file *elf = binary_image(printer->binary);

	for (size_t i = 0; name && i < elf->section_count && !printer->section; i++) {
		if (string_equals(elf->sections[i].name, name))
			printer->section = &elf->sections[i];
	}
	return !name || printer->section ||
	       error_set(err, ERROR_NO_DATA, "%s has no section %s; readelf -S lists them",
			 elf->path, name);
}

static bool open_binary(struct binary_set *set, const char *path, struct binary **out,
			struct error *err)
{
	if (!binary_set_open(set, path, out, err))
		return error_reword(err, "%s; name a program or library with -e", err->message);
	return true;
}

bool run_addr2line(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct lookup places = { 0 };
	bool ok = lookup_read_symdirs(&places, args, err);
	struct lookup_options lookup = {
		.symdirs = places.symdirs,
		.symfs = arguments_value(args, "symfs", NULL),
		.demangling =
			arguments_flag(args, "demangle", false) ? DEMANGLE_FULL : DEMANGLE_NEVER,
	};
	struct binary_set *set = binary_set_new(&lookup, NULL, notes);
	struct address_batch batch = { .threads = parallel_default_threads() };

	batch.printer = (struct address_lines){
		.shows_address = arguments_flag(args, "addresses", false),
		.shows_functions = arguments_flag(args, "functions", false),
		.shows_inlines = arguments_flag(args, "inlines", false),
		.is_pretty = arguments_flag(args, "pretty-print", false),
		.strips_directories = arguments_flag(args, "basenames", false),
	};
	ok = ok &&
	     open_binary(set, arguments_value(args, "exe", "a.out"), &batch.printer.binary, err) &&
	     choose_section(&batch.printer, arguments_value(args, "section", NULL), err) &&
	     answer(&batch, args, err);
	binary_set_free(set);
	lookup_free(&places);
	return ok;
}
