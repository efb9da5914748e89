#include "cli/export_guard.h"

#include <elf.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/analysis.h"

#define LIST_PREFIX "file://"

static bool is_same_file(const struct stat *file, const char *path)
{
	struct stat other;

	if (string_starts_with(path, LIST_PREFIX))
		path += strlen(LIST_PREFIX);
	return (string_equals(path, "-") ? fstat(STDIN_FILENO, &other) : stat(path, &other)) == 0 &&
	       file->st_dev == other.st_dev && file->st_ino == other.st_ino;
}

static bool names_input(const struct given_option *given)
{
	const struct option *option = given->option;

	return given->value && !option_is(option, "output") &&
	       (string_equals(option->value_name, "FILE") ||
		string_equals(option->value_name, "PATH") ||
		string_starts_with(given->value, LIST_PREFIX));
}

static bool is_named_input(const struct arguments *args, const char *input, const struct stat *file)
{
	vector_for_each(given, &args->options) {
		if (names_input(given) && is_same_file(file, given->value))
			return true;
	}
	return is_same_file(file, input);
}

/* Which binaries a recording needs is not known until it has been read. */
static bool check_not_binary(const char *path, struct error *err)
{
	struct mapped_file file;
	bool is_elf;

	if (!file_map(path, &file, err))
		return !error_is_exhaustion(err);
	is_elf = file.bytes.size >= SELFMAG && memcmp(file.bytes.data, ELFMAG, SELFMAG) == 0;
	file_unmap(&file);
	return !is_elf ||
	       error_usage(err, "%s is a binary, and may be an input; choose another name for -o",
			   path);
}

static bool is_in_recording(const char *input, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FREE char *directory = path_directory(real ?: path);
	AUTO_FREE char *header = must_format("%s/data", input);
	struct stat status;

	return string_starts_with(path_base_name(real ?: path), "data") &&
	       file_is_regular(header) && stat(directory, &status) == 0 &&
	       is_same_file(&status, input);
}

static bool refuse(const char *path, struct error *err)
{
	return error_usage(err, "%s is an input; choose another name for -o", path);
}

static bool would_replace(const char *path, struct stat *status)
{
	return !string_equals(path, "-") && stat(path, status) == 0 && S_ISREG(status->st_mode);
}

bool export_guard_inputs(const struct arguments *args, const char *input, const char *path,
			 struct error *err)
{
	struct stat status;

	if (!would_replace(path, &status))
		return true;
	if (is_named_input(args, input, &status) || is_in_recording(input, path))
		return refuse(path, err);
	return check_not_binary(path, err);
}

bool export_guard_list(const struct input_list *list, const char *path, struct error *err)
{
	struct stat status;

	if (!would_replace(path, &status))
		return true;
	vector_for_each(input, &list->inputs) {
		if (is_same_file(&status, input->path) || is_in_recording(input->path, path))
			return refuse(path, err);
	}
	return !list->is_set || list->name[0] != '@' || !is_same_file(&status, list->name + 1) ||
	       refuse(path, err);
}

void export_guard_access(const struct input_list *list, struct output *out)
{
	struct stat source;

	vector_for_each(input, &list->inputs) {
		if (stat(input->path, &source) == 0)
			output_limit_access(out, source.st_mode);
	}
}

static bool is_source_of(struct binary *binary, uint64_t address, struct source_files *sources,
			 const struct stat *file)
{
	struct source_chain chain;

	binary_source_chain(binary, address, &chain);
	for (size_t i = 0; i < chain.count; i++) {
		const char *recorded = chain.frames[i].file;
		const char *found = recorded ? source_files_locate(sources, recorded) : NULL;

		if (found && is_same_file(file, found))
			return true;
	}
	return false;
}

bool export_guard_sources(const struct export_job *job, const char *path, struct error *err)
{
	AUTO_FREE char *real = realpath(path, NULL);
	struct source_files *sources;
	struct stat status;
	bool is_source = false;

	/* The search is slow, and what is named like an export is no source. */
	if (!would_replace(path, &status) || export_format_of_path(real ?: path))
		return true;
	sources = source_files_new(&job->annotation.sources, NULL);
	vector_for_each(location, &job->source.profile->locations)
		is_source = is_source ||
			    (location->has_address &&
			     is_source_of(found_binary(job->source.binaries, location->binary),
					  location->address, sources, &status));
	source_files_free(sources);
	return !is_source || refuse(path, err);
}
