#include "toolchain/objdump.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/strings.h"
#include "toolchain/child.h"
#include "toolchain/tool_search.h"

#define TIME_LIMIT_SECONDS 60
#define OUTPUT_LIMIT ((size_t)1 << 30)
#define MAX_ARGUMENTS 10

struct objdump {
	struct objdump_options options;
	pthread_mutex_t lock;
	struct table chosen; /* By ELF machine, the path of the program that has worked. */
};

struct objdump_job {
	const struct objdump_options *options;
	const struct code_target *target;
	const struct code_piece *pieces;
	size_t count;
	const char *elf_path;
	struct disassembly *out;
	bool is_style_refused;
};

struct objdump *objdump_new(const struct objdump_options *options)
{
	struct objdump *objdump = NEW(struct objdump);

	objdump->options = *options;
	return objdump;
}

void objdump_free(struct objdump *objdump)
{
	if (!objdump)
		return;
	table_for_each(slot, &objdump->chosen)
		free(slot->item);
	table_free(&objdump->chosen);
	free(objdump);
}

void disassembly_free(struct disassembly *disassembly)
{
	vector_free(&disassembly->lines);
	buffer_free(&disassembly->output);
}

/* LLVM puts MIPS's rdhwr on a line of its own, between directives. */
static void replace_directive(struct disassembly *out, const char *text)
{
	if (out->lines.count && string_starts_with(vector_last(&out->lines)->text, ".set"))
		vector_last(&out->lines)->text = text;
}

/* LLVM 14 shows the bytes of a .word whatever it is told. */
static const char *skip_data_bytes(const char *text)
{
	const char *end = text + strspn(text, "0123456789abcdef \t");

	return end > text && end[-1] == '\t' && *end == '.' ? end : text;
}

/* An instruction's line is "ADDRESS:", perhaps raw bytes, a tab, and the instruction. */
static void parse_line(const struct objdump_job *job, size_t index, char *line)
{
	const struct code_piece *piece = &job->pieces[index];
	struct disassembly *out = job->out;
	char *end;
	uint64_t address = strtoull(line, &end, 16);
	const char *tab = strchr(end, '\t');

	if (end == line || *end != ':' || !tab || address - piece->address >= piece->bytes.size)
		return;
	if (out->lines.count && vector_last(&out->lines)->piece == index &&
	    vector_last(&out->lines)->address >= address)
		return;
	vector_push(
		&out->lines,
		(struct objdump_line){ address, index, skip_data_bytes(tab + strspn(tab, " \t")) });
}

static void parse_output(const struct objdump_job *job)
{
	size_t sections = 0;

	buffer_string(&job->out->output);
	for (char *rest = job->out->output.data; rest;) {
		char *line = strsep(&rest, "\n");

		if (string_starts_with(line, "Disassembly of section"))
			sections++;
		else if (line[0] == '\t')
			replace_directive(job->out, line + 1);
		else if (sections && sections <= job->count)
			parse_line(job, sections - 1, line);
	}
}

static bool is_llvm(const char *program)
{
	AUTO_FREE char *found = tool_locate(program);
	AUTO_FREE char *real = found ? realpath(found, NULL) : NULL;

	return strstr(path_base_name(program), "llvm") ||
	       (real && strstr(path_base_name(real), "llvm"));
}

/* style may be NULL. */
static bool run_with_style(struct objdump_job *job, const char *program, const char *style,
			   struct error *err)
{
	const struct arch *arch = job->target->arch;
	const char *argv[MAX_ARGUMENTS] = { program, "-d", "-z", "--no-show-raw-insn" };
	AUTO_BUFFER struct buffer complaint = { 0 };
	size_t count = 0;
	bool ok;

	while (argv[count])
		count++;
	if (style) {
		argv[count++] = "-M";
		argv[count++] = style;
	}
	if (arch && arch->instructions->llvm_option && is_llvm(program))
		argv[count++] = arch->instructions->llvm_option;
	argv[count] = job->elf_path;

	job->out->output.size = 0;
	ok = child_run(argv, (struct child_limits){ TIME_LIMIT_SECONDS, OUTPUT_LIMIT },
		       &job->out->output, &complaint, err);
	/* GNU's objdump at most warns of an option that it does not know. */
	job->is_style_refused = style && (strstr(buffer_string(&complaint), "option") ||
					  (ok && arch && !is_llvm(program) &&
					   !instruction_set_has_styles(arch->instructions, style)));
	if (job->is_style_refused)
		return error_set(err, ERROR_TOOL,
				 "%s has no -M %s for %s code; leave it out, or see its --help",
				 program, style, arch ? arch->name : "this machine's");
	if (!ok)
		return false;
	parse_output(job);
	return job->out->lines.count ||
	       error_set(err, ERROR_TOOL, "%s printed no instructions", program);
}

static bool run_program(struct objdump_job *job, const char *program, struct error *err)
{
	return run_with_style(job, program, job->options->style, err) ||
	       (job->is_style_refused && job->options->is_style_optional &&
		run_with_style(job, program, NULL, err));
}

/* With a path, makes that the choice unless there is one. */
static const char *chosen_program(struct objdump *objdump, uint16_t machine, const char *path)
{
	const char *chosen;

	pthread_mutex_lock(&objdump->lock);
	chosen = table_get(&objdump->chosen, machine);
	if (!chosen && path)
		table_put(&objdump->chosen, machine, must_strdup(path));
	pthread_mutex_unlock(&objdump->lock);
	return chosen;
}

static bool try_installed(struct objdump *objdump, struct objdump_job *job, struct error *err)
{
	const struct arch *arch = job->target->arch;
	struct tool_list tools = tool_search("objdump", arch);
	bool ok = error_set(err, ERROR_NOT_FOUND, "no objdump is on PATH");

	vector_for_each(path, &tools.paths) {
		ok = run_program(job, *path, err);
		if (ok)
			chosen_program(objdump, job->target->machine, *path);
		if (ok || job->is_style_refused || error_is_exhaustion(err))
			break;
	}
	tool_list_free(&tools);
	if (ok || job->is_style_refused || error_is_exhaustion(err))
		return ok;
	return error_reword(err,
			    "cannot disassemble %s code (%s); install the package "
			    "binutils-multiarch or llvm, or give --objdump=PATH",
			    arch ? arch->name : "this machine's", err->message);
}

static bool run_best(struct objdump *objdump, struct objdump_job *job, struct error *err)
{
	const char *chosen = chosen_program(objdump, job->target->machine, NULL);

	if (!objdump->options.program)
		return chosen ? run_program(job, chosen, err) : try_installed(objdump, job, err);
	if (run_program(job, objdump->options.program, err))
		return true;
	return !job->is_style_refused &&
	       error_advise(err, "give --objdump a program that knows the target, or omit it");
}

bool objdump_run(struct objdump *objdump, const struct code_target *target,
		 const struct code_piece *pieces, size_t count, struct disassembly *out,
		 struct error *err)
{
	AUTO_BUFFER struct buffer elf = { 0 };
	int fd = memfd_create("code", 0); /* The child inherits it. */
	AUTO_FREE char *path = must_format("/proc/self/fd/%d", fd);
	struct objdump_job job = { &objdump->options, target, pieces, count, path, out, false };
	bool ok;

	code_elf_write(target, pieces, count, &elf);
	if (fd < 0 || ftruncate(fd, (off_t)elf.size) != 0 ||
	    write(fd, elf.data, elf.size) != (ssize_t)elf.size)
		ok = error_errno(err, "cannot make a file in memory for objdump: %m");
	else
		ok = run_best(objdump, &job, err);
	if (fd >= 0)
		close(fd);
	return ok;
}
