#include "locate/symdir/symdirs.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/parallel.h"
#include "image/zip.h"
#include "locate/symdir/walk.h"

#define FILES_PER_JOB 64
/* Linkers put the build id right after the program headers. */
#define MEMBER_HEAD_SIZE 16384

struct scanned_files {
	VECTOR(struct symdir_file) elves, apks;
};

struct symdirs {
	const char *const *roots;
	size_t root_count;
	unsigned threads;
	struct once scanning;
	struct scanned_files found;
	struct table by_id, by_name; /* Of struct symdir_files, by a hash. */
};

struct tree_scan {
	struct path_list paths;
	struct notes *notes;
	struct scanned_files *by_job;
};

static bool has_elf_magic(struct bytes head)
{
	return head.size >= SELFMAG && memcmp(head.data, ELFMAG, SELFMAG) == 0;
}

/* content may be just the start of the file. */
static bool add_elf(struct scanned_files *found, const char *path, struct bytes content,
		    uint64_t size)
{
	struct elf_file *elf;
	struct error ignored;
	bool is_wanted;

	if (!has_elf_magic(content) || !elf_open_memory(path, content, &elf, &ignored))
		return false;
	/* Of relocatable files, modules and dwz's files have ids, and a compiler's objects none. */
	is_wanted = elf->type == ET_EXEC || elf->type == ET_DYN ||
		    (elf->type == ET_REL && (elf->build_id.size || string_ends_with(path, ".ko")));
	if (is_wanted)
		vector_push(&found->elves, (struct symdir_file){ must_strdup(path), elf->build_id,
								 size, elf->machine });
	elf_free(elf);
	return is_wanted;
}

/* The length of a name without the endings that copies of a file are given. */
static size_t stem_length(const char *name)
{
	static const char *const endings[] = { ".xz", ".zst", ".gz", ".debug", ".dbg", ".sym" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (string_ends_with(name, endings[i]))
			return strlen(name) - strlen(endings[i]);
	}
	return strlen(name);
}

/* This spares a look at each class and picture of a build's many archives. */
static bool may_be_native(const char *name)
{
	return !strchr(name, '.') || strstr(name, ".so") || strstr(name, ".ko") ||
	       stem_length(name) < strlen(name);
}

static void add_members(struct scanned_files *found, const char *path, struct bytes zip)
{
	AUTO_FREE uint8_t *head = must_alloc(MEMBER_HEAD_SIZE);
	struct zip_member member;
	bool is_apk = false;

	for (struct zip_listing listing = zip_list(zip); zip_next(&listing, &member);) {
		AUTO_FREE char *inner = must_format("%s" ZIP_SEPARATOR "%.*s", path,
						    (int)member.name.size, member.name.data);

		if (!member.size || !may_be_native(path_base_name(inner)))
			continue;
		if (member.is_stored)
			is_apk |=
				add_elf(found, inner, zip_stored_bytes(zip, &member), member.size);
		else if (member.is_deflated)
			add_elf(found, inner,
				(struct bytes){ head, zip_inflate_head(zip, &member, head,
								       MEMBER_HEAD_SIZE) },
				member.size);
	}
	if (is_apk)
		vector_push(&found->apks,
			    (struct symdir_file){ .path = must_strdup(path), .size = zip.size });
}

static bool is_compressed_module(const char *path)
{
	return string_ends_with(path, ".ko.xz") || string_ends_with(path, ".ko.zst") ||
	       string_ends_with(path, ".ko.gz");
}

/* Most files are neither ELF nor zip, and mapping one costs more than reading four bytes. */
static bool is_worth_mapping(const char *path, struct notes *notes)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	uint8_t magic[SELFMAG] = { 0 };
	struct bytes head = { magic, sizeof(magic) };
	struct error err;
	bool is_read;

	if (fd < 0) {
		error_describe_errno(&err, "cannot open %s: %m", path);
		notes_keep_exhaustion(notes, &err);
		return false;
	}
	is_read = read(fd, magic, sizeof(magic)) > 0;
	close(fd);
	return is_read && (has_elf_magic(head) || is_zip_file(head));
}

static void scan_file(struct scanned_files *found, const char *path, struct notes *notes)
{
	struct mapped_file file;
	struct error err;

	if (is_compressed_module(path))
		vector_push(&found->elves, (struct symdir_file){ .path = must_strdup(path) });
	if (!is_worth_mapping(path, notes))
		return;
	if (!file_map(path, &file, &err)) {
		notes_keep_exhaustion(notes, &err);
		return;
	}
	/* Only the pages with the headers are to be read from the disk. */
	madvise((void *)file.bytes.data, file.bytes.size, MADV_RANDOM);
	if (is_zip_file(file.bytes))
		add_members(found, path, file.bytes);
	else
		add_elf(found, path, file.bytes, file.bytes.size);
	file_unmap(&file);
}

static void scan_files(void *context, size_t job, unsigned worker __attribute__((unused)))
{
	struct tree_scan *scan = context;
	size_t end = MIN((job + 1) * FILES_PER_JOB, scan->paths.paths.count);

	for (size_t i = job * FILES_PER_JOB; i < end; i++)
		scan_file(&scan->by_job[job], scan->paths.paths.items[i], scan->notes);
}

static int compare_files(const void *a, const void *b)
{
	const struct symdir_file *x = a, *y = b;

	return COMPARE(y->size, x->size) ?: strcmp(x->path, y->path);
}

static uint64_t hash_id(const struct build_id *id)
{
	return hash_bytes(id->bytes, sizeof(id->bytes));
}

static uint64_t hash_name(const char *name)
{
	return hash_bytes(name, stem_length(name));
}

static void add_to_index(struct table *index, uint64_t hash, const struct symdir_file *file)
{
	struct symdir_files *alike = table_get(index, hash);

	if (!alike) {
		alike = NEW(struct symdir_files);
		table_put(index, hash, alike);
	}
	vector_push(&alike->all, file);
}

static void scan_trees(struct symdirs *symdirs, struct notes *notes)
{
	struct scanned_files *found = &symdirs->found;
	struct tree_scan scan = { .notes = notes };
	size_t jobs;

	for (size_t i = 0; i < symdirs->root_count; i++)
		tree_walk(symdirs->roots[i], symdirs->threads, notes, &scan.paths);
	jobs = (scan.paths.paths.count + FILES_PER_JOB - 1) / FILES_PER_JOB;
	scan.by_job = must_zalloc(jobs, sizeof(*scan.by_job));
	parallel_for(symdirs->threads, jobs, scan_files, &scan);
	for (struct scanned_files *part = scan.by_job; part < scan.by_job + jobs; part++) {
		vector_for_each(file, &part->elves)
			vector_push(&found->elves, *file);
		vector_for_each(file, &part->apks)
			vector_push(&found->apks, *file);
		vector_free(&part->elves);
		vector_free(&part->apks);
	}
	free(scan.by_job);
	path_list_free(&scan.paths);
	vector_sort(&found->elves, compare_files);
	vector_for_each(file, &found->elves) {
		if (file->build_id.size)
			add_to_index(&symdirs->by_id, hash_id(&file->build_id), file);
		add_to_index(&symdirs->by_name, hash_name(path_base_name(file->path)), file);
	}
}

/* False for NULL. */
static bool is_scanned(struct symdirs *symdirs, struct notes *notes)
{
	if (symdirs && once_begin(&symdirs->scanning)) {
		scan_trees(symdirs, notes);
		once_end(&symdirs->scanning);
	}
	return symdirs;
}

static struct symdir_files list_of(const struct symdir_file *files, size_t count)
{
	struct symdir_files list = { 0 };

	for (size_t i = 0; i < count; i++)
		vector_push(&list.all, &files[i]);
	return list;
}

static struct symdir_files look_up(const struct table *index, uint64_t hash)
{
	const struct symdir_files *alike = table_get(index, hash);
	struct symdir_files copy = { 0 };

	for (size_t i = 0; alike && i < alike->all.count; i++)
		vector_push(&copy.all, alike->all.items[i]);
	return copy;
}

struct symdir_files symdirs_all(struct symdirs *symdirs, struct notes *notes)
{
	return is_scanned(symdirs, notes)
		       ? list_of(symdirs->found.elves.items, symdirs->found.elves.count)
		       : (struct symdir_files){ 0 };
}

struct symdir_files symdirs_apks(struct symdirs *symdirs, struct notes *notes)
{
	return is_scanned(symdirs, notes)
		       ? list_of(symdirs->found.apks.items, symdirs->found.apks.count)
		       : (struct symdir_files){ 0 };
}

struct symdir_files symdirs_with_id(struct symdirs *symdirs, const struct build_id *id,
				    struct notes *notes)
{
	return id->size && is_scanned(symdirs, notes) ? look_up(&symdirs->by_id, hash_id(id))
						      : (struct symdir_files){ 0 };
}

struct symdir_files symdirs_named(struct symdirs *symdirs, const char *name, struct notes *notes)
{
	return is_scanned(symdirs, notes) ? look_up(&symdirs->by_name, hash_name(name))
					  : (struct symdir_files){ 0 };
}

char *symdirs_mirrored(const struct symdirs *symdirs, const char *path)
{
	AUTO_PATHS struct path_list found = { 0 };

	for (size_t i = 0; symdirs && i < symdirs->root_count; i++) {
		AUTO_FREE char *joined =
			must_format("%s/%s", symdirs->roots[i], path + (path[0] == '/'));

		if (file_is_regular(joined))
			path_list_add(&found, "%s", joined);
	}
	return found.paths.count == 1 ? must_strdup(found.paths.items[0]) : NULL;
}

struct symdirs *symdirs_new(const char *const *roots, size_t count, unsigned threads)
{
	struct symdirs *symdirs = NEW(struct symdirs);

	symdirs->roots = roots;
	symdirs->root_count = count;
	symdirs->threads = threads;
	return symdirs;
}

static void free_index(struct table *index)
{
	table_for_each(slot, index) {
		symdir_files_free(slot->item);
		free(slot->item);
	}
	table_free(index);
}

void symdirs_free(struct symdirs *symdirs)
{
	if (!symdirs)
		return;
	free_index(&symdirs->by_id);
	free_index(&symdirs->by_name);
	vector_for_each(file, &symdirs->found.elves)
		free(file->path);
	vector_for_each(file, &symdirs->found.apks)
		free(file->path);
	vector_free(&symdirs->found.elves);
	vector_free(&symdirs->found.apks);
	free(symdirs);
}
