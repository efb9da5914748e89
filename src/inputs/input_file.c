#include "inputs/input_file.h"

#include "base/file.h"
#include "inputs/decompressor.h"
#include "inputs/piped_input.h"
#include "inputs/unpacked_input.h"
#include "pack/reader.h"

static bool add_input(struct expander *expander, struct listed_input input)
{
	struct input_list *list = expander->list;

	if (list->inputs.count == MAX_INPUTS)
		return error_set(
			expander->err, ERROR_LIMIT,
			"%s names more than %d recordings, the limit; name fewer at a time",
			list->name, MAX_INPUTS);
	vector_push(&list->inputs, input);
	return true;
}

static bool add_failure(struct expander *expander, struct listed_input input,
			const struct error *failure)
{
	input.failure = arena_copy(&expander->list->arena, failure, sizeof(*failure));
	return add_input(expander, input);
}

static bool add_members(struct expander *expander, struct listed_input input, const char *pack_path)
{
	struct arena *arena = &expander->list->arena;
	struct pack_members members;
	struct error failure;
	bool ok = true;

	if (!pack_list_members(pack_path, input.path, expander->notes, &members, &failure))
		return add_failure(expander, input, &failure);
	input.source = arena_strdup(arena, pack_path);
	for (size_t i = 0; ok && i < members.all.count; i++) {
		const struct pack_member *member = &members.all.items[i];
		uint64_t end = i + 1 < members.all.count ? member[1].offset : input.size;
		struct listed_input own = input;

		own.name = arena_strdup(arena, member->name);
		own.pack_offset = member->offset;
		own.size = end - MIN(end, member->offset);
		ok = add_input(expander, own);
	}
	pack_members_free(&members);
	return ok;
}

static bool holds_pack(const char *compressed)
{
	struct decompressor *decompressor;
	uint8_t start[LONGEST_MAGIC];
	size_t size = sizeof(start);
	struct mapped_file file;
	struct error ignored;

	if (!file_map(compressed, &file, &ignored))
		return false;
	decompressor = decompressor_new(file.bytes);
	decompressor_read(decompressor, start, &size);
	decompressor_free(decompressor);
	file_unmap(&file);
	return file_kind_of((struct bytes){ start, size }) == FILE_PACK;
}

/* Its members can be listed only from a plain copy, which stays as long as the list. */
static bool add_compressed_pack(struct expander *expander, struct listed_input input)
{
	AUTO_FREE char *folder = input_list_folder(expander->list, expander->list->inputs.count);
	struct unpacked_input copy;
	struct error failure;
	bool ok = unpacked_input_open(&copy, input.source, input.path, folder, expander->notes,
				      &failure)
			  ? add_members(expander, input, copy.recording)
			  : add_failure(expander, input, &failure);

	unpacked_input_forget(&copy);
	return ok;
}

static bool has_scratch(struct expander *expander)
{
	return expander->list->scratch.path ||
	       scratch_create(&expander->list->scratch, expander->err);
}

static bool add_file(struct expander *expander, struct listed_input input)
{
	enum file_kind kind = file_kind_at(input.source);
	struct stat status;

	if (kind != FILE_OF_OTHER_KIND && stat(input.source, &status) == 0)
		input.size = (uint64_t)status.st_size;
	if (kind == FILE_PACK)
		return add_members(expander, input, input.source);
	if (!file_kind_is_compressed(kind))
		return add_input(expander, input);
	if (!has_scratch(expander))
		return false;
	if (holds_pack(input.source))
		return add_compressed_pack(expander, input);
	input.needs_unpacking = true;
	return add_input(expander, input);
}

/* A recording is read as it comes. Packs and compressed files are mapped, and so need a file. */
static bool is_streamed(enum file_kind kind)
{
	return kind != FILE_PACK && !file_kind_is_compressed(kind);
}

static bool add_pipe(struct expander *expander, struct listed_input input, int fd)
{
	struct input_list *list = expander->list;
	AUTO_FREE char *copy = NULL;

	if (is_streamed(pipe_peek_kind(fd)))
		return add_input(expander, input);
	if (!has_scratch(expander))
		return false;
	copy = must_format("%s/pipe-%zu", list->scratch.path, list->inputs.count);
	input.source = arena_strdup(&list->arena, copy);
	return pipe_save(fd, input.path, copy, expander->err) && add_file(expander, input);
}

bool expand_file(struct expander *expander, const char *path)
{
	struct listed_input input = { .path = arena_strdup(&expander->list->arena, path) };
	int fd = inherited_pipe(path);

	input.name = input.source = input.path;
	if (fd >= 0)
		return add_pipe(expander, input, fd);
	if (string_equals(path, "-")) {
		if (is_streamed(file_kind_at("/dev/stdin")))
			return add_input(expander, input);
		input.source = "/dev/stdin";
	}
	return add_file(expander, input);
}
