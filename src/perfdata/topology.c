#include "perfdata/topology.h"

#define PLACE_SIZE (2 * sizeof(uint32_t)) /* A core and a socket. */
#define USUAL_CACHE_LINE 64
#define LARGEST_CACHE_LINE 4096

struct cursor topology_cpu_places(const struct recording_info *info)
{
	struct cursor counts = recording_feature(info, FEATURE_CPU_COUNT);
	struct cursor c = recording_feature(info, FEATURE_CPU_TOPOLOGY);

	/* Two lists of siblings come first. */
	for (int list = 0; list < 2; list++) {
		for (uint32_t left = cursor_u32(&c); left && cursor_left(&c); left--)
			cursor_sized_string(&c);
	}
	return cursor_over(cursor_array(&c, cursor_u32(&counts), PLACE_SIZE), c.swap);
}

size_t topology_cpu_count(struct cursor places)
{
	return cursor_left(&places) / PLACE_SIZE;
}

uint32_t topology_socket(struct cursor places, uint32_t cpu)
{
	if (cpu >= topology_cpu_count(places))
		return NO_SOCKET;
	cursor_skip(&places, cpu * PLACE_SIZE + sizeof(uint32_t));
	return cursor_u32(&places);
}

uint64_t topology_cache_line(const struct recording_info *info)
{
	struct cursor c = recording_feature(info, FEATURE_CACHE);
	uint32_t size;

	cursor_skip(&c, 3 * sizeof(uint32_t)); /* The version, the count and the first's level. */
	size = cursor_u32(&c);
	return size && size <= LARGEST_CACHE_LINE && !(size & (size - 1)) ? size : USUAL_CACHE_LINE;
}
