/* The part that all paths between two nodes of a small graph have in common. */
#pragma once

#include <stdint.h>

#include "base/vector.h"

#define PATH_SOURCE 0
#define PATH_TARGET 1

struct path_edge {
	uint32_t from, to;
};

struct path_graph {
	VECTOR(struct path_edge) edges;
	uint32_t node_count;
};

struct path_nodes {
	VECTOR(uint32_t) all;
};

/* Adds the nodes that every path passes between its ends, in order. None if there is no path. */
void shared_path_find(const struct path_graph *graph, struct path_nodes *out);
