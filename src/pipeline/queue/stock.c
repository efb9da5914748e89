#include "pipeline/queue/stock.h"

#define OWN_SHELF_SIZE 3
/* More would only take memory, since the common shelf serves as well on many cores. */
#define MOST_ON_OWN_SHELVES 48

void batch_stock_init(struct batch_stock *stock, unsigned workers)
{
	*stock = (struct batch_stock){ .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP };
	while (stock->own.count < workers)
		vector_add(&stock->own);
}

static void shelf_free(struct shelf *shelf)
{
	vector_for_each(batch, &shelf->batches)
		batch_free(*batch);
	vector_for_each(text, &shelf->texts)
		buffer_free(text);
	vector_free(&shelf->batches);
	vector_free(&shelf->texts);
}

void batch_stock_free(struct batch_stock *stock)
{
	vector_for_each(shelf, &stock->own)
		shelf_free(shelf);
	vector_free(&stock->own);
	shelf_free(&stock->common);
}

struct batch *batch_stock_take(struct batch_stock *stock, unsigned worker)
{
	struct shelf *shelf = &stock->own.items[worker];
	struct batch *batch;

	pthread_mutex_lock(&stock->lock);
	if (!shelf->batches.count)
		shelf = &stock->common;
	batch = shelf->batches.count ? shelf->batches.items[--shelf->batches.count]
				     : NEW(struct batch);
	pthread_mutex_unlock(&stock->lock);
	batch->worker = worker;
	return batch;
}

void batch_stock_lend_output(struct batch_stock *stock, unsigned worker, struct batch *batch)
{
	struct shelf *shelf = &stock->own.items[worker];

	pthread_mutex_lock(&stock->lock);
	if (!shelf->texts.count)
		shelf = &stock->common;
	batch->output = shelf->texts.count ? shelf->texts.items[--shelf->texts.count]
					   : (struct buffer){ 0 };
	pthread_mutex_unlock(&stock->lock);
	batch->output.size = 0;
	batch->worker = worker;
}

void batch_stock_put_back(struct batch_stock *stock, struct batch *batch)
{
	struct shelf *own = &stock->own.items[batch->worker], *shelf;
	size_t room = MIN(OWN_SHELF_SIZE, MOST_ON_OWN_SHELVES / stock->own.count);

	pthread_mutex_lock(&stock->lock);
	vector_for_each(piece, &batch->pieces) {
		shelf = own->texts.count < room ? own : &stock->common;
		vector_push(&shelf->texts, *piece);
	}
	batch->pieces.count = 0;
	shelf = own->batches.count < room ? own : &stock->common;
	vector_push(&shelf->batches, batch);
	pthread_mutex_unlock(&stock->lock);
}
