#include "base/partial_inflate.h"

#include <isa-l/igzip_lib.h>
#include <sys/mman.h>

#include "base/decompress.h"
#include "base/file.h"
#include "base/vector.h"

/* A checkpoint takes 85 KB. They lie a 128th of the data apart, within these bounds. */
#define USUAL_CHECKPOINTS 128
#define SHORTEST_INTERVAL ((size_t)1 << 20)
#define LONGEST_INTERVAL ((size_t)4 << 20)
/* Bytes that are passed over go here, and should stay in a core's cache. */
#define SCRATCH_SIZE ((size_t)256 << 10)

struct inflate_position {
	struct inflate_state state;
	size_t offset; /* In the inflated bytes. */
	bool has_failed;
};

struct partial_inflater {
	struct bytes packed, inflated;
	bool is_mapped; /* The packed bytes are a file's, whose pages can be given back. */
	size_t interval;
	VECTOR(struct inflate_position *) checkpoints;
	struct inflate_position pass;
	uint8_t scratch[SCRATCH_SIZE];
};

struct partial_inflater *partial_inflater_new(struct bytes packed, uint64_t size, bool is_mapped)
{
	struct partial_inflater *inflater;
	void *room;

	if (size != (size_t)size || size > MAX_DECOMPRESSED_SIZE || packed.size > UINT32_MAX ||
	    size / DEFLATE_MAX_RATIO > packed.size)
		return NULL;
	room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
		    -1, 0);
	if (room == MAP_FAILED)
		return NULL;
	madvise(room, size, MADV_NOHUGEPAGE);
	inflater = NEW(struct partial_inflater);
	inflater->packed = packed;
	inflater->inflated = (struct bytes){ room, size };
	inflater->is_mapped = is_mapped;
	inflater->interval =
		MIN(MAX((size_t)size / USUAL_CHECKPOINTS, SHORTEST_INTERVAL), LONGEST_INTERVAL);
	isal_inflate_init(&inflater->pass.state);
	inflater->pass.state.crc_flag = ISAL_ZLIB;
	inflater->pass.state.next_in = (uint8_t *)packed.data;
	inflater->pass.state.avail_in = (uint32_t)packed.size;
	return inflater;
}

void partial_inflater_free(struct partial_inflater *inflater)
{
	if (!inflater)
		return;
	munmap((void *)inflater->inflated.data, inflater->inflated.size);
	vector_for_each(checkpoint, &inflater->checkpoints)
		free(*checkpoint);
	vector_free(&inflater->checkpoints);
	free(inflater);
}

struct bytes partial_inflater_bytes(const struct partial_inflater *inflater)
{
	return inflater->inflated;
}

/* Inflates up to end, and keeps the bytes from start on. */
static void advance(const struct partial_inflater *inflater, struct inflate_position *position,
		    size_t start, size_t end, uint8_t *scratch)
{
	while (position->offset < end && !position->has_failed) {
		bool keeps = position->offset >= start;
		size_t size = MIN((keeps ? end : MIN(start, end)) - position->offset, SCRATCH_SIZE);

		position->state.next_out =
			keeps ? (uint8_t *)inflater->inflated.data + position->offset : scratch;
		position->state.avail_out = (uint32_t)size;
		position->has_failed = isal_inflate(&position->state) != ISAL_DECOMP_OK ||
				       position->state.avail_out;
		position->offset += size;
	}
}

/* A page fault maps its neighbours too, as far as a huge page reaches. */
static void drop_input(const struct partial_inflater *inflater, const struct inflate_position *from,
		       const struct inflate_position *to)
{
	size_t start = (size_t)(from->state.next_in - inflater->packed.data);
	size_t end = (size_t)(to->state.next_in - inflater->packed.data) + HUGE_PAGE_SIZE;

	start -= MIN(start, HUGE_PAGE_SIZE);
	if (inflater->is_mapped)
		file_drop_pages(bytes_slice(inflater->packed, start, end - start));
}

bool partial_inflater_pass(struct partial_inflater *inflater, size_t start, size_t end)
{
	struct inflate_position *pass = &inflater->pass;

	while (pass->offset < MIN(end, inflater->inflated.size) && !pass->has_failed) {
		size_t next = inflater->checkpoints.count * inflater->interval;

		if (pass->offset < next) {
			advance(inflater, pass, start, MIN(MIN(end, next), inflater->inflated.size),
				inflater->scratch);
			continue;
		}
		if (inflater->checkpoints.count)
			drop_input(inflater, *vector_last(&inflater->checkpoints), pass);
		vector_push(&inflater->checkpoints,
			    memcpy(must_alloc(sizeof(*pass)), pass, sizeof(*pass)));
	}
	return !pass->has_failed;
}

bool partial_inflater_finish(struct partial_inflater *inflater)
{
	struct inflate_state *state = &inflater->pass.state;

	partial_inflater_pass(inflater, inflater->inflated.size, inflater->inflated.size);
	/* The checksum is read only once there is room for more. */
	state->next_out = inflater->scratch;
	state->avail_out = 1;
	return !inflater->pass.has_failed && isal_inflate(state) == ISAL_DECOMP_OK &&
	       state->avail_out && state->block_state == ISAL_BLOCK_FINISH;
}

void partial_inflater_fill(const struct partial_inflater *inflater, size_t start, size_t end)
{
	AUTO_FREE struct inflate_position *position = must_alloc(sizeof(*position));
	AUTO_FREE uint8_t *scratch = must_alloc(SCRATCH_SIZE);
	const struct inflate_position *checkpoint;

	if (start >= MIN(end, inflater->inflated.size))
		return;
	checkpoint = inflater->checkpoints.items[start / inflater->interval];
	*position = *checkpoint;
	advance(inflater, position, start, MIN(end, inflater->inflated.size), scratch);
	drop_input(inflater, checkpoint, position);
}
