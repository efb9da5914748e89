/* The parts of pipeline/queue, with batches that hold nothing but their number as the mark. */
#include <sched.h>

#include "base/parallel.h"
#include "pipeline/queue/parking.h"
#include "pipeline/queue/queue.h"
#include "unit.h"

#define WORKERS 4

struct rig {
	struct batch_stock stock;
	struct batch_queue queue;
	pthread_mutex_t claim_lock;
	struct queue_marks marks; /* From the last claim. */
	uint64_t claimed, last_claim, last_wanted;
	_Atomic uint64_t emitted;
	atomic_bool is_out_of_order, has_run_ahead;
};

static void rig_init(struct rig *rig, struct queue_limits limits)
{
	*rig = (struct rig){ .last_claim = UINT64_MAX, .last_wanted = UINT64_MAX };
	batch_stock_init(&rig->stock, WORKERS);
	batch_queue_init(&rig->queue, &rig->stock, limits);
}

static void rig_free(struct rig *rig)
{
	assert_false(rig->is_out_of_order);
	assert_false(rig->has_run_ahead);
	assert_int_equal(rig->queue.window.count, 0);
	assert_int_equal(rig->queue.ready_pieces, 0);
	batch_queue_free(&rig->queue);
	batch_stock_free(&rig->stock);
}

static struct batch *claim(struct rig *rig, unsigned worker)
{
	const struct queue_limits *limits = &rig->queue.limits;
	struct batch *batch = NULL;

	pthread_mutex_lock(&rig->claim_lock);
	if (rig->claimed < rig->last_claim)
		batch = batch_queue_claim(&rig->queue, worker, limits->settled_batches,
					  &rig->marks);
	if (batch) {
		batch->mark = ++rig->claimed;
		if (rig->claimed - rig->emitted > limits->batches + limits->settled_batches)
			rig->has_run_ahead = true;
	}
	pthread_mutex_unlock(&rig->claim_lock);
	return batch;
}

static bool emit(void *context, struct batch *batch)
{
	struct rig *rig = context;

	if (batch->mark != ++rig->emitted)
		rig->is_out_of_order = true;
	return batch->mark != rig->last_wanted;
}

static void finish(struct rig *rig, struct batch *batch)
{
	batch_queue_finish(&rig->queue, batch, emit, rig);
}

static void add_piece(struct rig *rig, unsigned worker, struct batch *batch)
{
	batch_stock_lend_output(&rig->stock, worker, batch);
	buffer_add_text(&batch->output, "text");
	vector_push(&batch->pieces, batch->output);
}

static bool is_never_warm(void *context __attribute__((unused)),
			  struct batch *batch __attribute__((unused)))
{
	return false;
}

TEST(window_keeps_order_and_counts_as_it_wraps)
{
	struct batch batches[10];
	struct batch_window window;

	batch_window_init(&window, 3);
	batch_window_add(&window, &batches[0]);
	for (size_t i = 1; i < ARRAY_SIZE(batches); i++) {
		batch_window_set_state(&window, batch_window_add(&window, &batches[i]),
				       FLIGHT_READY);
		assert_ptr_equal(batch_window_at(&window, 0)->batch, &batches[i - 1]);
		assert_ptr_equal(batch_window_at(&window, 1)->batch, &batches[i]);
		batch_window_remove_oldest(&window);
		assert_int_equal(window.count_in[FLIGHT_RESOLVING], 0);
		assert_int_equal(window.count_in[FLIGHT_READY], 1);
	}
	batch_window_free(&window);
}

TEST(only_batches_before_the_first_unresolved_one_are_settled)
{
	static const enum flight_state states[] = { FLIGHT_PREPARING, FLIGHT_PARKED,
						    FLIGHT_READY,     FLIGHT_PARKED,
						    FLIGHT_RESOLVING, FLIGHT_PARKED };
	struct batch batches[ARRAY_SIZE(states)];
	struct batch_window window;

	batch_window_init(&window, ARRAY_SIZE(states));
	assert_false(parking_is_needed(&window, false));
	assert_true(parking_is_needed(&window, true));
	assert_null(parking_find_settled(&window).newest);
	for (size_t i = 0; i < ARRAY_SIZE(states); i++)
		batch_window_set_state(&window, batch_window_add(&window, &batches[i]), states[i]);
	assert_true(parking_is_needed(&window, false));
	assert_int_equal(parking_find_settled(&window).count, 2);
	assert_ptr_equal(parking_find_settled(&window).newest, &batches[3]);
	assert_null(parking_find_next(&window, 1));
	assert_ptr_equal(parking_find_next(&window, 100)->batch, &batches[1]);
	batch_window_free(&window);
}

TEST(a_worker_gets_back_its_own_memory_and_shares_the_surplus)
{
	struct batch *batches[4];
	struct rig rig;
	char *text;

	rig_init(&rig, (struct queue_limits){ 1, 0, 1 });
	for (size_t i = 0; i < ARRAY_SIZE(batches); i++)
		batches[i] = batch_stock_take(&rig.stock, 0);
	add_piece(&rig, 0, batches[0]);
	text = batches[0]->output.data;
	for (size_t i = 0; i < ARRAY_SIZE(batches); i++)
		batch_stock_put_back(&rig.stock, batches[i]);
	assert_ptr_equal(batch_stock_take(&rig.stock, 1), batches[3]);
	assert_ptr_equal(batch_stock_take(&rig.stock, 0), batches[2]);
	add_piece(&rig, 1, batches[3]);
	add_piece(&rig, 0, batches[2]);
	assert_ptr_not_equal(batches[3]->output.data, text);
	assert_ptr_equal(batches[2]->output.data, text);
	assert_int_equal(batches[2]->output.size, strlen("text"));
	batch_stock_put_back(&rig.stock, batches[2]);
	batch_stock_put_back(&rig.stock, batches[3]);
	rig_free(&rig);
}

TEST(a_batch_waits_for_those_before_it)
{
	struct batch *first, *second;
	struct rig rig;

	rig_init(&rig, (struct queue_limits){ 2, 0, 8 });
	first = claim(&rig, 0);
	second = claim(&rig, 1);
	add_piece(&rig, 1, second);
	finish(&rig, second);
	assert_int_equal(rig.emitted, 0);
	assert_int_equal(rig.queue.ready_pieces, 1);
	finish(&rig, first);
	assert_int_equal(rig.emitted, 2);
	finish(&rig, claim(&rig, 0));
	assert_int_equal(rig.marks.emitted, 2);
	rig_free(&rig);
}

TEST(a_stopped_queue_emits_and_gives_nothing)
{
	struct batch *first;
	struct rig rig;

	rig_init(&rig, (struct queue_limits){ 2, 0, 8 });
	rig.last_wanted = 1;
	first = claim(&rig, 0);
	finish(&rig, claim(&rig, 0));
	finish(&rig, first);
	assert_int_equal(rig.emitted, 1);
	assert_null(claim(&rig, 0));
	rig_free(&rig);
}

TEST(parked_batches_make_room_and_come_back_oldest_first)
{
	struct batch *batch;
	struct rig rig;

	rig_init(&rig, (struct queue_limits){ 1, 2, 8 });
	for (uint64_t parked = 0; parked < 3; parked++) {
		assert_true(batch_queue_park(&rig.queue, claim(&rig, 0), parked == 0));
		assert_int_equal(rig.marks.settled, parked);
	}
	assert_null(batch_queue_unpark(&rig.queue, is_never_warm, NULL));
	while ((batch = batch_queue_unpark(&rig.queue, NULL, NULL))) {
		assert_int_equal(batch->mark, rig.emitted + 1);
		assert_null(batch_queue_unpark(&rig.queue, NULL, NULL));
		finish(&rig, batch);
	}
	assert_int_equal(rig.emitted, 3);
	rig_free(&rig);
}

static void work_at_random(void *context, size_t index, unsigned worker)
{
	struct rig *rig = context;
	uint64_t seed = index;
	struct batch *batch;

	while ((batch = claim(rig, worker))) {
		uint64_t dice = random_next(&seed);

		if (dice % 64 == 0)
			sched_yield();
		if (dice % 3 == 0)
			add_piece(rig, worker, batch);
		if (!batch_queue_park(&rig->queue, batch, dice % 7 == 0))
			finish(rig, batch);
		while ((batch = batch_queue_unpark(&rig->queue, NULL, NULL)))
			finish(rig, batch);
	}
}

TEST(racing_workers_emit_every_batch_once_and_in_order)
{
	struct rig rig;

	rig_init(&rig, (struct queue_limits){ 3, 2, 2 });
	rig.last_claim = 3000;
	parallel_for(WORKERS, WORKERS, work_at_random, &rig);
	assert_int_equal(rig.emitted, rig.last_claim);
	rig_free(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(window_keeps_order_and_counts_as_it_wraps),
		cmocka_unit_test(only_batches_before_the_first_unresolved_one_are_settled),
		cmocka_unit_test(a_worker_gets_back_its_own_memory_and_shares_the_surplus),
		cmocka_unit_test(a_batch_waits_for_those_before_it),
		cmocka_unit_test(a_stopped_queue_emits_and_gives_nothing),
		cmocka_unit_test(parked_batches_make_room_and_come_back_oldest_first),
		cmocka_unit_test(racing_workers_emit_every_batch_once_and_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
