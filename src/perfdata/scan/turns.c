#include "perfdata/scan/turns.h"

/* In nanoseconds. An interrupt may write its record between another's time and its writing. */
#define MOST_DISORDER UINT64_C(10000000)

void turns_start(struct turns *turns, const struct recording_info *info, bool swap,
		 size_t stream_count)
{
	struct cursor c = cursor_over(info->features[FEATURE_CPU_COUNT], swap);
	uint32_t online;

	cursor_u32(&c);
	online = cursor_u32(&c);
	if (!info->is_compressed || !info->is_directory || online < 2 || stream_count - 1 != online)
		return;
	for (size_t i = 0; i < stream_count; i++)
		vector_add(&turns->by_stream);
}

size_t turns_next(const struct turns *turns, uint64_t *safe_time)
{
	size_t next = turns->by_stream.count;
	uint64_t oldest = UINT64_MAX;

	for (size_t i = turns->by_stream.count; i--;) {
		const struct file_turn *turn = &turns->by_stream.items[i];

		if (!turn->has_ended && turn->newest_time <= oldest) {
			oldest = turn->newest_time;
			next = i;
		}
	}
	*safe_time = oldest - MIN(oldest, MOST_DISORDER);
	return next;
}

void turns_free(struct turns *turns, struct chunk_pool *pool)
{
	vector_for_each(turn, &turns->by_stream)
		stream_close(&turn->unpacked, pool);
	vector_free(&turns->by_stream);
}
