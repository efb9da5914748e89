#include "process/space.h"

struct halves {
	struct space *below, *above;
};

struct space *space_hold(struct space *space)
{
	if (space)
		space->holders++;
	return space;
}

void space_release(struct space *space)
{
	while (space && --space->holders == 0) {
		struct space *above = space->above;

		space_release(space->below);
		free(space);
		space = above;
	}
}

static struct space *new_node(struct mapping mapping)
{
	struct space *node = NEW(struct space);

	node->mapping = mapping;
	/* The pointer keeps a recording from choosing addresses that make the tree a list. */
	node->priority = (uint32_t)hash_combine(mapping.start, (uintptr_t)node);
	node->holders = 1;
	return node;
}

/* Trades a held node for one that may be changed. */
static struct space *make_private(struct space *node)
{
	struct space *copy;

	if (node->holders == 1)
		return node;
	copy = NEW(struct space);
	*copy = (struct space){ node->mapping, space_hold(node->below), space_hold(node->above),
				node->priority, 1 };
	node->holders--;
	return copy;
}

static struct space *join(struct space *below, struct space *above)
{
	if (!below || !above)
		return below ? below : above;
	if (below->priority > above->priority) {
		below = make_private(below);
		below->above = join(below->above, above);
		return below;
	}
	above = make_private(above);
	above->below = join(below, above->below);
	return above;
}

/* Of a mapping that straddles the address, the upper part goes to *cut. */
static struct halves split_tree(struct space *node, uint64_t address, struct mapping *cut)
{
	struct halves halves;

	if (!node)
		return (struct halves){ 0 };
	node = make_private(node);
	if (address <= node->mapping.start) {
		halves = split_tree(node->below, address, cut);
		node->below = halves.above;
		return (struct halves){ halves.below, node };
	}
	if (address < node->mapping.end) {
		*cut = node->mapping;
		cut->offset += address - cut->start;
		cut->start = node->mapping.end = address;
	}
	halves = split_tree(node->above, address, cut);
	node->above = halves.below;
	return (struct halves){ node, halves.above };
}

static struct halves split(struct space *space, uint64_t address)
{
	struct mapping cut = { 0 };
	struct halves halves = split_tree(space, address, &cut);

	if (cut.end)
		halves.above = join(new_node(cut), halves.above);
	return halves;
}

static struct space *replace(struct space *space, uint64_t start, uint64_t end, struct space *with)
{
	struct halves at_start = split(space, start), at_end = split(at_start.above, end);

	space_release(at_end.below);
	return join(join(at_start.below, with), at_end.above);
}

struct space *space_map(struct space *space, struct mapping mapping)
{
	if (mapping.start >= mapping.end)
		return space;
	return replace(space, mapping.start, mapping.end, new_node(mapping));
}

struct space *space_unmap(struct space *space, uint64_t start, uint64_t end)
{
	return start < end ? replace(space, start, end, NULL) : space;
}

const struct mapping *space_find_from(const struct space *space, uint64_t address)
{
	const struct mapping *first = NULL;

	while (space) {
		if (address < space->mapping.end)
			first = &space->mapping;
		space = address < space->mapping.end ? space->below : space->above;
	}
	return first;
}
