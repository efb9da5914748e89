#include "locate/evidence/running.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/strings.h"
#include "base/text_file.h"

#define INNER_PIDS "NStgid:"

static bool read_entry(int32_t pid, const char *name, struct text_file *out, struct notes *notes)
{
	AUTO_FREE char *path = must_format("/proc/%d/%s", pid, name);
	struct error err;

	if (text_file_read(path, out, &err))
		return true;
	notes_keep_exhaustion(notes, &err);
	return false;
}

static uint64_t hash_name(const char *path)
{
	AUTO_FREE char *plain = identity_file_path(&(struct binary_identity){ .path = path });

	return hash_string(path_base_name(plain));
}

/* "START-END RIGHTS OFFSET MAJOR:MINOR INODE PATH" */
static bool parse_mapping(char *line, uint64_t address, struct running_mapping *out)
{
	unsigned long major_number;

	out->start = strtoull(line, &line, 16);
	out->end = strtoull(line + (*line == '-'), &line, 16);
	if (address < out->start || address >= out->end)
		return false;
	for (int skipped = 0; skipped < 2; skipped++)
		line = strchrnul(line + (*line == ' '), ' ');
	major_number = strtoul(line, &line, 16);
	out->file.device = makedev(major_number, strtoul(line + (*line == ':'), &line, 16));
	out->file.inode = strtoull(line, &line, 10);
	out->name_hash = hash_name(string_trim(line));
	return true;
}

bool running_mapping_at(int32_t pid, uint64_t address, struct running_mapping *out,
			struct notes *notes)
{
	struct text_file maps;
	bool is_found = false;

	*out = (struct running_mapping){ 0 };
	if (!read_entry(pid, "maps", &maps, notes))
		return false;
	for (char *line; !is_found && (line = text_file_line(&maps));)
		is_found = parse_mapping(line, address, out);
	text_file_free(&maps);
	return is_found;
}

enum whereabouts running_whereabouts(int32_t pid, uint64_t address, const char *path,
				     struct notes *notes)
{
	static const char *const views[] = { "root", "ns/mnt", "ns/pid" };
	struct running_mapping mapping;
	bool differs = false;

	for (size_t i = 0; i < ARRAY_SIZE(views) && !differs; i++) {
		AUTO_FREE char *its_path = must_format("/proc/%d/%s", pid, views[i]);
		AUTO_FREE char *our_path = must_format("/proc/self/%s", views[i]);
		struct stat its, ours;

		if (stat(its_path, &its) != 0 || stat(our_path, &ours) != 0)
			return PROCESS_GONE;
		differs = its.st_dev != ours.st_dev || its.st_ino != ours.st_ino;
	}
	if (!differs)
		return PROCESS_ON_HOST;
	return running_mapping_at(pid, address, &mapping, notes) &&
			       mapping.name_hash == hash_name(path)
		       ? PROCESS_IN_CONTAINER
		       : PROCESS_GONE;
}

char *running_root(int32_t pid)
{
	return must_format("/proc/%d/root", pid);
}

int32_t running_inner_pid(int32_t pid, struct notes *notes)
{
	struct text_file status;
	uint64_t inner = 0;

	if (!read_entry(pid, "status", &status, notes))
		return 0;
	for (char *line; (line = text_file_line(&status));) {
		if (string_starts_with(line, INNER_PIDS "\t"))
			string_to_number(strrchr(line, '\t') + 1, &inner);
	}
	text_file_free(&status);
	return (int32_t)inner;
}

char *running_mapped_file(int32_t pid, uint64_t address, struct notes *notes)
{
	struct running_mapping mapping;
	char *path;

	if (!running_mapping_at(pid, address, &mapping, notes))
		return NULL;
	path = must_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping.start,
			   mapping.end);
	if (file_is_regular(path))
		return path;
	/* Only root may follow that link, but a process's owner may follow this one. */
	free(path);
	return must_format("/proc/%d/exe", pid);
}
