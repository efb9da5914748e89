#include "unwind/tail_calls/answers.h"

uint64_t tail_call_libraries(const struct space *space)
{
	uint64_t sum = 0;

	for (const struct mapping *mapping = space_find_from(space, 0); mapping;
	     mapping = space_find_from(space, mapping->end)) {
		if (mapping->is_executable && mapping->binary->identity.kind == BINARY_FILE)
			sum += hash_number(1 + mapping->binary->index);
	}
	return sum ?: 1;
}

static uint64_t hash_question(const struct tail_call_answer *key)
{
	return hash_combine(hash_combine(key->pair.caller->id, key->pair.callee_start),
			    key->libraries);
}

static bool has_same_question(const void *item, const void *key)
{
	const struct tail_call_answer *a = item, *b = key;

	return a->pair.caller == b->pair.caller && a->pair.callee_binary == b->pair.callee_binary &&
	       a->pair.callee_start == b->pair.callee_start && a->libraries == b->libraries;
}

/* Gives the answer that is kept for its question. If there is none, and keeps is set, it is this.
 */
static struct tail_call_answer *find_or_keep(struct tail_call_answers *answers,
					     struct tail_call_answer answer, bool keeps)
{
	struct tail_call_answer *kept;

	pthread_mutex_lock(&answers->lock);
	kept = table_find(&answers->all, hash_question(&answer), has_same_question, &answer);
	if (kept) {
		vector_free(&answer.frames.all);
		kept->was_given |= answer.was_given;
	} else if (keeps) {
		kept = NEW(struct tail_call_answer);
		*kept = answer;
		table_insert(&answers->all, hash_question(kept), kept);
	}
	pthread_mutex_unlock(&answers->lock);
	return kept;
}

/* Threads that race here find the same. */
const struct tail_call_answer *tail_call_answer(struct tail_call_answers *answers,
						const struct tail_call_question *question,
						uint64_t libraries, struct frame_table *frames)
{
	struct tail_call_answer answer = { { question->caller, question->callee.binary,
					     question->callee.symbol->start },
					   libraries,
					   .was_given = true };
	const struct tail_call_answer *kept = find_or_keep(answers, answer, answers->are_fixed);

	if (kept)
		return kept;
	if (tail_call_search(question, &answers->exits, frames, &answer.frames) && !libraries) {
		answer.libraries = tail_call_libraries(question->space);
		find_or_keep(answers, answer, true);
		answer = (struct tail_call_answer){ answer.pair, .depends_on_process = true };
	}
	return find_or_keep(answers, answer, true);
}

void tail_call_answers_add(struct tail_call_answers *answers, struct tail_call_pair pair,
			   struct tail_frames frames)
{
	find_or_keep(answers, (struct tail_call_answer){ pair, .frames = frames }, true);
}

void tail_call_answers_free(struct tail_call_answers *answers)
{
	table_for_each(slot, &answers->all) {
		vector_free(&((struct tail_call_answer *)slot->item)->frames.all);
		free(slot->item);
	}
	table_free(&answers->all);
	exit_cache_free(&answers->exits);
}
