#include "process/jit_replay.h"

#include <fnmatch.h>

#include "base/sort.h"
#include "locate/jit/jitdump.h"

#define TARGET_CLOCK_MONOTONIC 1

bool is_jitdump_mapping(const struct mmap_record *mmap)
{
	const char *name = path_base_name(mmap->path);

	return name[0] == 'j' && fnmatch("jit-[0-9]*.dump*", name, 0) == 0;
}

static struct space *map_load(struct space *space, struct binary *binary,
			      const struct jit_load *load)
{
	return space_map(space, (struct mapping){ load->start, load->start + load->size,
						  load->address, binary, .is_executable = true });
}

/* The first function is written just after the dump is mapped, which ties the clocks together. */
static struct space *start_with_other_clock(struct jit_replay *replay, struct space *space,
					    uint64_t mapped_at)
{
	const struct jitdump *dump = binary_jitdump(replay->binary);

	if (mapped_at && dump->loads.count)
		replay->clock_offset = mapped_at - dump->loads.items[0].time;
	vector_for_each(load, &dump->loads) {
		if (!load->is_shared)
			space = map_load(space, replay->binary, load);
		else
			notes_add(
				replay->binary->set->notes,
				"%s reuses addresses and has another clock than the recording, so "
				"some of its names may be wrong; record with -k mono",
				replay->binary->identity.path);
	}
	return space;
}

struct space *jit_replay_start(struct jit_replay *replay, struct space *space,
			       struct binary_set *binaries, const struct record *mmap,
			       const char *root)
{
	const struct event_attr *attr = &mmap->event->attr;
	struct binary *binary =
		binary_set_get(binaries, (struct binary_identity){
						 .kind = BINARY_JIT,
						 .path = mmap->mmap.path,
						 .pid = mmap->pid,
						 .is_jitdump = true,
						 .file = mapped_inode_of(&mmap->mmap),
						 .root = root,
					 });

	/* A pack has the frames that came of the dump. */
	if (binary == replay->binary || binaries->recording->is_packed)
		return space;
	if (!binary_jitdump(binary)) {
		notes_add(
			binaries->notes,
			"%s, which names generated code, is missing%s%s; put it beside the recording",
			binary->identity.path, binary_problem(binary) ? ": " : "",
			binary_problem(binary) ? binary_problem(binary) : "");
		return space;
	}
	*replay = (struct jit_replay){ .binary = binary };
	if (attr_has(attr, ATTR_USE_CLOCK_ID) && attr->clock_id == TARGET_CLOCK_MONOTONIC &&
	    !binary_jitdump(binary)->counts_cycles)
		return space;
	return start_with_other_clock(replay, space, mmap->time);
}

void jit_replay_fork(struct jit_replay *child, struct jit_replay *parent, int32_t child_pid)
{
	parent->has_forked = true;
	*child = *parent;
	child->child_pid = child_pid;
}

/* A container has other pids than the recording, so the first load shows the owner's. */
static bool is_own_load(const struct jit_replay *replay, const struct jitdump *dump,
			const struct jit_load *load)
{
	if (replay->child_pid)
		return load->pid == replay->child_pid;
	return !replay->has_forked || load->pid == dump->loads.items[0].pid;
}

struct space *jit_replay_advance(struct jit_replay *replay, struct space *space, uint64_t time)
{
	const struct jitdump *dump = binary_jitdump(replay->binary);

	for (; replay->next_load < dump->loads.count; replay->next_load++) {
		const struct jit_load *load = &dump->loads.items[replay->next_load];

		if (time && load->time + replay->clock_offset > time)
			break;
		if (is_own_load(replay, dump, load))
			space = map_load(space, replay->binary, load);
	}
	return space;
}

struct space *jit_replay_map_anonymous(struct space *space, struct mapping mapping)
{
	struct mapping gap = mapping;

	while (gap.start < mapping.end) {
		const struct mapping *next = space_find_from(space, gap.start);
		bool is_inside = next && next->start <= gap.start;
		uint64_t end = !next ? mapping.end : is_inside ? next->end : next->start;

		gap.end = MIN(end, mapping.end);
		gap.offset = gap.start;
		if (!is_inside || next->binary->identity.kind != BINARY_JIT)
			space = space_map(space, gap);
		gap.start = gap.end;
	}
	return space;
}

/* The first function that starts at or after an address, as an index. */
static size_t first_function(const struct symtab *functions, uint64_t address)
{
	return address ? count_at_or_below(functions->symbols.items, functions->symbols.count,
					   sizeof(struct symbol), address - 1)
		       : 0;
}

bool jit_map_names_any(struct binary *map, const struct mapping *mapping)
{
	const struct symtab *functions = binary_symbols(map);

	return first_function(functions, mapping->start) < first_function(functions, mapping->end);
}

struct space *jit_map_overlay(struct space *space, struct binary *map,
			      const struct mapping *mapping)
{
	const struct symtab *functions = binary_symbols(map);
	size_t end = first_function(functions, mapping->end);

	for (size_t i = first_function(functions, mapping->start); i < end; i++) {
		const struct symbol *function = &functions->symbols.items[i];

		space = space_map(
			space, (struct mapping){ function->start, MIN(function->end, mapping->end),
						 function->start, map, .is_executable = true });
	}
	return space;
}
