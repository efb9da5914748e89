/*
 * A block certainly starts a function if it is called, or is the first of its span. Between two
 * such starts, a jump that is no tail call ties together all the blocks that it spans. Any other
 * block starts a function, unless it needs a frame or may be a case of the switch before it.
 */
#include "image/code/partition.h"

#include "base/sort.h"

struct piece {
	struct code_block block;
	uint32_t region; /* Counts the certain starts up to this piece. */
	int32_t ties;	 /* Those that begin at this piece's start, less those that have ended. */
	bool is_certain, is_entered_from_afar;
	bool is_cut_off; /* By a call. What is known of frames is then of the code before it. */
};

struct pieces {
	VECTOR(struct piece) all;
};

/*
 * A block is cut where a call enters it. Without a prologue that is no certain start, since data
 * may have been taken for the call, and some routines have a second entry.
 */
static void list_pieces(struct code_blocks *blocks, struct pieces *pieces)
{
	struct code_call *calls = blocks->calls.items;
	size_t count = blocks->calls.count, next = 0;

	sort_by_leading_u64(calls, count, sizeof(*calls));
	vector_for_each(block, &blocks->all) {
		struct piece piece = { *block, .is_certain = block->is_first };

		/* A function may begin with what looks like padding. */
		for (; next < count && calls[next].to <= block->start; next++)
			piece.is_certain = true;
		for (; next < count && calls[next].to < block->end; next++) {
			if (calls[next].to == piece.block.start)
				continue;
			piece.block.end = calls[next].to;
			vector_push(&pieces->all, piece);
			piece = (struct piece){ *block, .is_certain = calls[next].meets_prologue,
						.is_cut_off = true };
			piece.block.start = calls[next].to;
		}
		vector_push(&pieces->all, piece);
	}
	for (size_t i = 1; i < pieces->all.count; i++)
		pieces->all.items[i].region =
			pieces->all.items[i - 1].region + pieces->all.items[i].is_certain;
}

/* NULL before the first. */
static struct piece *piece_at(const struct pieces *pieces, uint64_t address)
{
	size_t count = count_at_or_below(pieces->all.items, pieces->all.count, sizeof(struct piece),
					 address);

	return count ? &pieces->all.items[count - 1] : NULL;
}

static void follow_jump(const struct pieces *pieces, const struct code_jump *jump)
{
	struct piece *from = piece_at(pieces, jump->from), *to = piece_at(pieces, jump->to);
	bool is_to_start = to && jump->to == to->block.start;

	if (!from || !to || from == to || (jump->may_be_tail_call && jump->to > to->block.end))
		return;
	/* A jump that can never be taken may point just past its function. */
	if (jump->is_in_frame && !from->is_cut_off && is_to_start && to->block.makes_frame &&
	    to > from)
		return;
	if (from->region != to->region) {
		/* The return from a part that was split off as cold enters no function. */
		to->is_entered_from_afar |= is_to_start;
	} else if (!jump->may_be_tail_call || !is_to_start || to->block.needs_frame) {
		MIN(from, to)->ties++;
		MAX(from, to)->ties--;
	}
}

void partition_into_functions(struct code_blocks *blocks, struct function_extents *out)
{
	bool has_frame = false, has_open_switch = false;
	struct pieces pieces = { 0 };
	int64_t ties = 0;

	list_pieces(blocks, &pieces);
	vector_for_each(jump, &blocks->jumps)
		follow_jump(&pieces, jump);
	vector_for_each(piece, &pieces.all) {
		const struct code_block *block = &piece->block;
		bool may_start = !block->needs_frame &&
				 !(block->calls_without_frame && has_frame) &&
				 (!has_open_switch || block->makes_frame);

		if (piece->is_certain ||
		    (!ties && (may_start || piece->is_entered_from_afar || piece->is_cut_off))) {
			vector_push(&out->all, (struct function_extent){
						       block->start, .is_thumb = block->is_thumb });
			has_frame = has_open_switch = false;
		}
		vector_last(&out->all)->end = block->end;
		has_frame |= block->makes_frame;
		/* The cases of a function with a frame are known by their need of it. */
		has_open_switch |= block->ends_in_switch && !has_frame;
		ties += piece->ties;
	}
	vector_free(&pieces.all);
}
