/* What a recording's header says about the machine's CPUs and caches. */
#pragma once

#include "perfdata/recording.h"

#define NO_SOCKET UINT32_MAX

/* The list that topology_socket() reads. It is empty if the header has none. */
struct cursor topology_cpu_places(const struct recording_info *info);
size_t topology_cpu_count(struct cursor places);
uint32_t topology_socket(struct cursor places, uint32_t cpu);
/* In bytes, and a power of two. 64 if the header does not say. */
uint64_t topology_cache_line(const struct recording_info *info);
