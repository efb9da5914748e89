#include "unwind/tail_calls/shared_path.h"

#include <stdbool.h>

#define UNREACHED UINT32_MAX

/* Fills in from where each node is first reached, on paths that leave out one node. */
static bool reaches_target(const struct path_graph *graph, uint32_t avoided, uint32_t *previous)
{
	memset(previous, 0xff, graph->node_count * sizeof(*previous));
	previous[PATH_SOURCE] = PATH_SOURCE;
	/* Edges are listed as a search meets them, so few rounds are needed. */
	for (bool has_grown = true; has_grown && previous[PATH_TARGET] == UNREACHED;) {
		has_grown = false;
		vector_for_each(edge, &graph->edges) {
			if (edge->to != avoided && previous[edge->to] == UNREACHED &&
			    previous[edge->from] != UNREACHED) {
				previous[edge->to] = edge->from;
				has_grown = true;
			}
		}
	}
	return previous[PATH_TARGET] != UNREACHED;
}

void shared_path_find(const struct path_graph *graph, struct path_nodes *out)
{
	AUTO_FREE uint32_t *previous = must_zalloc(graph->node_count, sizeof(uint32_t));
	struct path_nodes backwards = { 0 };

	if (!reaches_target(graph, UNREACHED, previous))
		return;
	for (uint32_t node = previous[PATH_TARGET]; node != PATH_SOURCE; node = previous[node])
		vector_push(&backwards.all, node);
	for (size_t i = backwards.all.count; i--;) {
		if (!reaches_target(graph, backwards.all.items[i], previous))
			vector_push(&out->all, backwards.all.items[i]);
	}
	vector_free(&backwards.all);
}
