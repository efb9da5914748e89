#include "image/outside_lines.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/strings.h"
#include "toolchain/child.h"
#include "toolchain/tool_search.h"

/* GNU's reads most of the debug data before its first answer. */
#define LEAST_SECONDS 10
#define BYTES_PER_EXTRA_SECOND ((size_t)1 << 20)
#define MAX_ANSWER_SIZE ((size_t)16 << 20)
#define MAX_ANSWER_FRAMES 4096

/* A process has three pipes, and this leaves as many descriptors again for everything else. */
#define DESCRIPTORS_PER_PROCESS 8
#define MOST_PROCESSES 64

#define AUTOMATIC "auto"
#define UNKNOWN "??"
#define DISCRIMINATOR_MARK " (discriminator "

struct outside_lines {
	struct outside_tool *tool;
	const char *program;
	const struct elf_file *elf;
	pthread_mutex_t lock;
	struct child *child;
	const char *child_name;
	struct string_set strings;
};

bool outside_tool_exists(const char *program, struct error *err)
{
	AUTO_FREE char *path = program ? tool_locate(program) : NULL;

	return !program || path || string_equals(program, AUTOMATIC) ||
	       error_set(
		       err, ERROR_NOT_FOUND,
		       "--addr2line=%s: there is no such program; name one that can be run, or auto",
		       program);
}

bool outside_tool_check(struct outside_tool *tool, struct error *err)
{
	bool ok;

	pthread_mutex_lock(&tool->lock);
	ok = !tool->has_failed;
	if (!ok)
		*err = tool->failure;
	pthread_mutex_unlock(&tool->lock);
	return ok;
}

static void keep_failure(struct outside_lines *lines, const struct error *err)
{
	struct outside_tool *tool = lines->tool;

	pthread_mutex_lock(&tool->lock);
	if (!tool->has_failed && error_is_exhaustion(err))
		tool->failure = *err;
	else if (!tool->has_failed)
		error_describe(&tool->failure, ERROR_TOOL,
			       "no source lines for %s: %s; name another tool with --addr2line, or "
			       "leave that out to use the built-in reader",
			       lines->elf->path, err->message);
	tool->has_failed = true;
	pthread_mutex_unlock(&tool->lock);
}

struct outside_lines *outside_lines_new(struct outside_tool *tool, const char *program,
					const struct elf_file *elf)
{
	struct outside_lines *lines = NEW(struct outside_lines);

	lines->tool = tool;
	lines->program = program;
	lines->elf = elf;
	return lines;
}

/* With the tool's lock. */
static void strike_off(struct outside_lines *lines)
{
	struct outside_tool *tool = lines->tool;
	size_t kept = 0;

	vector_for_each(other, &tool->running) {
		if (*other != lines)
			tool->running.items[kept++] = *other;
	}
	tool->running.count = kept;
	if (!kept)
		vector_free(&tool->running);
}

static size_t most_processes(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) == 0
		       ? MIN(MOST_PROCESSES, limit.rlim_cur / DESCRIPTORS_PER_PROCESS)
		       : MOST_PROCESSES;
}

/* Ends the process that has been idle for longest, if there are too many. It can start again. */
static void make_room_for(struct outside_lines *lines)
{
	struct outside_tool *tool = lines->tool;
	struct child *idle_child = NULL;

	pthread_mutex_lock(&tool->lock);
	strike_off(lines);
	for (size_t i = 0;
	     !lines->child && i < tool->running.count && tool->running.count >= most_processes();
	     i++) {
		struct outside_lines *idle = tool->running.items[i];

		if (pthread_mutex_trylock(&idle->lock) != 0)
			continue;
		idle_child = idle->child;
		idle->child = NULL;
		strike_off(idle);
		pthread_mutex_unlock(&idle->lock);
		break;
	}
	vector_push(&tool->running, lines);
	pthread_mutex_unlock(&tool->lock);
	child_free(idle_child);
}

void outside_lines_free(struct outside_lines *lines)
{
	if (!lines)
		return;
	pthread_mutex_lock(&lines->tool->lock);
	strike_off(lines);
	pthread_mutex_unlock(&lines->tool->lock);
	child_free(lines->child);
	string_set_free(&lines->strings);
	free(lines);
}

static bool refuse_line(const struct outside_lines *lines, const char *line, const char *expected,
			struct error *err)
{
	return error_set(err, ERROR_TOOL, "%s printed '%.80s' where addr2line prints %s",
			 lines->child_name, line, expected);
}

static bool is_echo_of(const char *line, uint64_t address)
{
	uint64_t echoed;

	return string_starts_with(line, "0x") && string_to_number(line, &echoed) &&
	       echoed == address;
}

static const char *keep_if_known(struct outside_lines *lines, const char *text)
{
	return *text && !string_equals(text, UNKNOWN) ? string_set_add(&lines->strings, text)
						      : NULL;
}

/* "FILE:LINE" or "FILE:?", perhaps with a discriminator. */
static bool read_location(struct outside_lines *lines, struct source_frame *frame,
			  struct error *err)
{
	char *line, *mark, *colon;
	uint64_t number = 0;

	if (!child_read_line(lines->child, &line, err))
		return false;
	mark = strstr(line, DISCRIMINATOR_MARK);
	if (mark) {
		frame->discriminator =
			(uint32_t)strtoul(mark + strlen(DISCRIMINATOR_MARK), NULL, 10);
		*mark = '\0';
	}
	colon = strrchr(line, ':');
	if (!colon || !(string_equals(colon, ":?") || string_to_number(colon + 1, &number)))
		return refuse_line(lines, line, "FILE:LINE", err);
	*colon = '\0';
	frame->file = keep_if_known(lines, line);
	frame->line = (uint32_t)number;
	return true;
}

static void add_frame(struct source_chain *chain, struct source_frame frame)
{
	if (chain->count == MAX_INLINE_DEPTH)
		memmove(chain->frames, chain->frames + 1, --chain->count * sizeof(frame));
	chain->frames[chain->count++] = frame;
}

/* Reads frames up to the echo of this address. */
static bool read_frames(struct outside_lines *lines, uint64_t address, struct source_chain *out,
			struct error *err)
{
	char *line;

	out->count = 0;
	for (size_t count = 0; child_read_line(lines->child, &line, err); count++) {
		struct source_frame frame = { 0 };

		if (is_echo_of(line, address))
			return true;
		if (count == MAX_ANSWER_FRAMES)
			return error_set(err, ERROR_TOOL,
					 "%s printed more than %d frames for one address",
					 lines->child_name, MAX_ANSWER_FRAMES);
		frame.function = keep_if_known(lines, line);
		if (!read_location(lines, &frame, err))
			break;
		add_frame(out, frame);
	}
	return false;
}

/*
 * An answer has no end mark, so each question is followed by one about another address, whose echo
 * serves as that. The answer to the second is skipped before the next question's.
 */
static bool ask(struct outside_lines *lines, uint64_t address, bool is_first,
		struct source_chain *out, struct error *err)
{
	uint64_t end_mark = !address;
	char question[48], *line;

	snprintf(question, sizeof(question), "0x%" PRIx64 "\n0x%" PRIx64 "\n", address, end_mark);
	child_ask(lines->child, question);
	if (is_first && !child_read_line(lines->child, &line, err))
		return false;
	if (is_first && !is_echo_of(line, address))
		return refuse_line(lines, line, "the address", err);
	if ((!is_first && !read_frames(lines, address, out, err)) ||
	    !read_frames(lines, end_mark, out, err))
		return false;
	/* With no line, a lone frame came from the symbol table. */
	if (out->count == 1 && !out->frames[0].line)
		out->count = 0;
	return true;
}

static bool start_and_ask(struct outside_lines *lines, const char *program, uint64_t address,
			  struct source_chain *out, struct error *err)
{
	bool is_symbolizer = strstr(path_base_name(program), "symbolizer");
	const char *argv[] = { program,
			       "-e",
			       lines->elf->path,
			       "-a",
			       "-f",
			       "-i",
			       is_symbolizer ? "--output-style=GNU" : NULL,
			       "--no-demangle",
			       NULL };
	struct child_limits limits = {
		LEAST_SECONDS + (unsigned)(lines->elf->bytes.size / BYTES_PER_EXTRA_SECOND),
		MAX_ANSWER_SIZE,
	};

	lines->child_name = string_set_add(&lines->strings, program);
	if (child_start(argv, limits, &lines->child, err) && ask(lines, address, true, out, err))
		return true;
	child_free(lines->child);
	lines->child = NULL;
	return false;
}

static bool ask_first_that_works(struct outside_lines *lines, uint64_t address,
				 struct source_chain *out, struct error *err)
{
	struct tool_list tools =
		tool_search("addr2line", arch_from_elf(lines->elf->machine, lines->elf->is_64));
	bool ok = error_set(err, ERROR_NOT_FOUND,
			    "no addr2line is on PATH; install the target's binutils or llvm");

	for (size_t i = 0; i < tools.paths.count && !ok && !error_is_exhaustion(err); i++)
		ok = start_and_ask(lines, tools.paths.items[i], address, out, err);
	tool_list_free(&tools);
	return ok;
}

static bool look_up(struct outside_lines *lines, uint64_t address, struct source_chain *out,
		    struct error *err)
{
	make_room_for(lines);
	if (lines->child)
		return ask(lines, address, false, out, err);
	if (string_equals(lines->program, AUTOMATIC))
		return ask_first_that_works(lines, address, out, err);
	return start_and_ask(lines, lines->program, address, out, err);
}

/* In a relocatable file these tools take offsets in .text. False for other code. */
static bool to_tool_address(const struct elf_file *elf, uint64_t *address)
{
	for (size_t i = 0; elf->type == ET_REL && i < elf->section_count; i++) {
		const struct elf_section *section = &elf->sections[i];

		if (string_equals(section->name, ".text")) {
			*address -= section->address;
			return *address < section->size;
		}
	}
	return true;
}

void outside_lines_lookup(struct outside_lines *lines, uint64_t address, struct source_chain *out)
{
	struct error err;

	out->count = 0;
	pthread_mutex_lock(&lines->lock);
	if (to_tool_address(lines->elf, &address) && outside_tool_check(lines->tool, &err) &&
	    !look_up(lines, address, out, &err)) {
		out->count = 0;
		keep_failure(lines, &err);
	}
	pthread_mutex_unlock(&lines->lock);
}
