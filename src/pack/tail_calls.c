#include "pack/tail_calls.h"

#include "pack/binaries.h"
#include "pack/fields.h"

static int compare_pairs(const void *left, const void *right)
{
	const struct tail_call_pair *a = &(*(const struct tail_call_answer *const *)left)->pair;
	const struct tail_call_pair *b = &(*(const struct tail_call_answer *const *)right)->pair;
	int by_caller = COMPARE(a->caller->binary->index, b->caller->binary->index)
				?: COMPARE(a->caller->offset, b->caller->offset);
	int by_callee = COMPARE(a->callee_binary->index, b->callee_binary->index)
				?: COMPARE(a->callee_start, b->callee_start);

	return by_caller ?: COMPARE(a->caller->kind, b->caller->kind) ?: by_callee;
}

static bool has_frame(const struct tail_frames *frames, const struct frame *wanted)
{
	vector_for_each(frame, &frames->all) {
		if (*frame == wanted)
			return true;
	}
	return false;
}

/* Processes with other libraries may have other answers. What they share holds for all. */
static void write_pair(const struct tail_call_answer *const *answers, size_t count,
		       struct frame_numbers *numbers, struct buffer *rows)
{
	const struct tail_call_pair *pair = &answers[0]->pair;
	AUTO_BUFFER struct buffer row = { 0 }, frames = { 0 };

	vector_for_each(frame, &answers[0]->frames.all) {
		size_t sharers = 1;

		while (sharers < count && has_frame(&answers[sharers]->frames, *frame))
			sharers++;
		if (sharers == count)
			put_number(&frames, frame_numbers_get(numbers, *frame));
	}
	if (!frames.size)
		return;
	put_number(&row, frame_numbers_get(numbers, pair->caller));
	put_number(&row, pair->callee_binary->index);
	put_number(&row, pair->callee_start);
	put_row(&row, &frames);
	put_row(rows, &row);
}

void tail_calls_write(const struct tail_call_answers *answers, struct frame_numbers *numbers,
		      struct buffer *rows)
{
	VECTOR(const struct tail_call_answer *) given = { 0 };

	table_for_each(slot, &answers->all) {
		const struct tail_call_answer *answer = slot->item;

		if (answer->was_given && !answer->depends_on_process)
			vector_push(&given, answer);
	}
	vector_sort(&given, compare_pairs);
	for (size_t first = 0, end = 0; first < given.count; first = end) {
		while (end < given.count && !compare_pairs(&given.items[first], &given.items[end]))
			end++;
		write_pair(&given.items[first], end - first, numbers, rows);
	}
	vector_free(&given);
}

static bool read_pair(struct cursor row, const struct frame_list *frames,
		      const struct packed_binaries *binaries, struct tail_call_answers *out)
{
	uint64_t caller = take_number(&row), binary = take_number(&row), start = take_number(&row);
	struct cursor numbers = take_row(&row);
	struct tail_frames between = { 0 };
	bool is_sound = caller < frames->count && binary < binaries->all.count &&
			cursor_left(&numbers) <= UINT16_MAX;

	while (is_sound && cursor_left(&numbers)) {
		uint64_t number = take_number(&numbers);

		is_sound = number < frames->count;
		if (is_sound)
			vector_push(&between.all, frames->by_number[number]);
	}
	if (is_sound)
		tail_call_answers_add(out,
				      (struct tail_call_pair){ frames->by_number[caller],
							       binaries->all.items[binary].binary,
							       start },
				      between);
	else
		vector_free(&between.all);
	return is_sound;
}

bool tail_calls_read(struct bytes section, const struct frame_list *frames,
		     const struct packed_binaries *binaries, struct tail_call_answers *out)
{
	struct cursor columns[FRAME_COLUMNS], *rows = &columns[FRAME_TAIL_CALLS];

	take_columns(section, columns, FRAME_COLUMNS);
	out->are_fixed = true;
	while (cursor_left(rows)) {
		if (!read_pair(take_row(rows), frames, binaries, out))
			return false;
	}
	return true;
}
