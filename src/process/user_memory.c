#include "process/user_memory.h"

#include "locate/embedded.h"
#include "locate/evidence/running.h"
#include "process/mappings.h"
#include "process/moved_text.h"

void user_memory_free(struct user_memory *memory)
{
	space_release(memory->space);
	space_release(memory->before_exec);
}

void user_memory_fork(struct user_memory *child, struct user_memory *parent,
		      const struct record *record)
{
	if (parent->jit.binary) {
		parent->space = jit_replay_advance(&parent->jit, parent->space, record->time);
		jit_replay_fork(&child->jit, &parent->jit, record->pid);
	}
	child->space = space_hold(parent->space);
	child->program = parent->program;
	child->bits = parent->bits;
	child->root = parent->root;
}

void user_memory_exec(struct user_memory *memory)
{
	space_release(memory->before_exec);
	*memory = (struct user_memory){ .before_exec = memory->space,
					.root = memory->root,
					.has_reused_pid = memory->has_reused_pid };
}

static void seek_root(struct user_memory *memory, struct binary_set *binaries,
		      const struct record *record)
{
	enum whereabouts whereabouts = running_whereabouts(
		record->pid, record->mmap.start, record->mmap.path, binaries->locator.notes);

	memory->has_sought_root = true;
	if (whereabouts == PROCESS_ON_HOST)
		memory->root = NULL;
	if (whereabouts == PROCESS_IN_CONTAINER) {
		AUTO_FREE char *root = running_root(record->pid);

		memory->root = string_set_add(&binaries->strings, root);
	}
}

/* The kernel maps the program, its loader and the vdso before any of them runs. */
static void learn_bits(struct user_memory *memory, const struct mapping *mapping)
{
	enum binary_kind kind = mapping->binary->identity.kind;

	if (!memory->bits && (kind == BINARY_FILE || kind == BINARY_VDSO)) {
		memory->bits = mapping->start > UINT32_MAX ? 64 : kind == BINARY_VDSO ? 32 : 0;
		for (const struct mapping *earlier = space_find_from(memory->space, 0);
		     memory->bits && earlier;
		     earlier = space_find_from(memory->space, earlier->end))
			binary_note_process_bits(earlier->binary, memory->bits);
	}
	binary_note_process_bits(mapping->binary, memory->bits);
}

static struct binary *jit_map_of(const struct user_memory *memory, struct binary_set *binaries,
				 int32_t pid)
{
	struct binary *map = jit_map_binary(binaries, pid, memory->root);

	if (memory->has_reused_pid)
		binary_note_reused_pid(map);
	return map;
}

/* Such as a PE file that .NET or Wine has mapped. The test of the name spares most a look. */
static bool may_be_runtime_file(const struct user_memory *memory, const struct mapping *mapping)
{
	const struct binary *binary = mapping->binary;

	return mapping->is_executable && binary != memory->program &&
	       !binary->identity.build_id.size && !strstr(binary->name, ".so");
}

static void map_file(struct user_memory *memory, struct binary_set *binaries,
		     const struct record *record, struct mapping mapping)
{
	struct binary *map;

	if (!memory->program && mapping.is_executable)
		memory->program = mapping.binary;
	memory->space = space_map(memory->space, mapping);
	if (binaries->recording->is_packed || !may_be_runtime_file(memory, &mapping))
		return;
	map = jit_map_of(memory, binaries, record->pid);
	if (jit_map_names_any(map, &mapping) && binary_status(mapping.binary) != BINARY_FOUND)
		memory->space = jit_map_overlay(memory->space, map, &mapping);
}

/* False if the memory is not to be taken for a file's code. */
static bool map_moved_text(struct user_memory *memory, struct binary_set *binaries,
			   const struct record *record, const struct mapping *anonymous)
{
	struct mapping text;
	struct binary *map;

	/* A pack has the frames that came of this. */
	if (binaries->recording->is_packed ||
	    !moved_text_find(memory->space, memory->program, anonymous, &text))
		return false;
	map = jit_map_of(memory, binaries, record->pid);
	if (text.binary != memory->program && jit_map_names_any(map, anonymous))
		return false;
	if (text.is_executable)
		binary_note_anonymous_copy(text.binary);
	memory->space = jit_map_overlay(space_map(memory->space, text), map, anonymous);
	return true;
}

/* simpleperf records no mappings for the code of a perf-PID.map that it has stored. */
static void map_stored_symbols(struct user_memory *memory, struct binary_set *binaries, int32_t pid)
{
	const struct embedded_file *stored = embedded_symbol_map(&binaries->embedded_files, pid);

	memory->has_mapped_stored_symbols = true;
	if (!stored)
		return;
	vector_for_each(symbol, &stored->symbols)
		memory->space =
			space_map(memory->space,
				  (struct mapping){ .start = symbol->address,
						    .end = symbol->address +
							   MIN(symbol->size, ~symbol->address),
						    .offset = symbol->address,
						    .binary = jit_map_of(memory, binaries, pid),
						    .is_executable = true });
}

void user_memory_map(struct user_memory *memory, struct binary_set *binaries,
		     const struct record *record)
{
	struct mapping mapping;

	if (!memory->has_sought_root && binaries->locator.is_local)
		seek_root(memory, binaries, record);
	if (!memory->has_mapped_stored_symbols)
		map_stored_symbols(memory, binaries, record->pid);
	if (is_jitdump_mapping(&record->mmap)) {
		memory->space = jit_replay_start(&memory->jit, memory->space, binaries, record,
						 memory->root);
		return;
	}
	mapping = user_mapping(binaries, record, memory->root);
	learn_bits(memory, &mapping);
	if (mapping.binary->identity.kind == BINARY_FILE) {
		map_file(memory, binaries, record, mapping);
		return;
	}
	if (is_anonymous_mapping(&record->mmap) &&
	    map_moved_text(memory, binaries, record, &mapping))
		return;
	if (mapping.binary->identity.kind == BINARY_JIT && memory->has_reused_pid)
		binary_note_reused_pid(mapping.binary);
	memory->space = memory->jit.binary && mapping.binary->identity.kind != BINARY_VDSO
				? jit_replay_map_anonymous(memory->space, mapping)
				: space_map(memory->space, mapping);
}
