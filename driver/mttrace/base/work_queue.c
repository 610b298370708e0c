#include "base/work_queue.h"

struct relay {
	GFunc work;
	void *context;
	GThread *thread;
	GAsyncQueue *waiting, *done; /* The relay itself is the last item. */
	unsigned unfinished;
};

static void *
serve(void *argument)
{
	struct relay *relay = argument;

	for (void *item; (item = g_async_queue_pop(relay->waiting)) != relay;) {
		relay->work(item, relay->context);
		g_async_queue_push(relay->done, item);
	}
	return NULL;
}

struct relay *
relay_new(GFunc work, void *context)
{
	struct relay *relay = g_new(struct relay, 1);

	*relay = (struct relay){.work = work,
	    .context = context,
	    .waiting = g_async_queue_new(),
	    .done = g_async_queue_new()};
	if (g_get_num_processors() > 1)
		relay->thread = g_thread_try_new("relay", serve, relay, NULL);
	return relay;
}

void
relay_free(struct relay *relay)
{
	if (relay->thread != NULL) {
		g_async_queue_push(relay->waiting, relay);
		g_thread_join(relay->thread);
	}
	g_async_queue_unref(relay->waiting);
	g_async_queue_unref(relay->done);
	g_free(relay);
}

void
relay_pass(struct relay *relay, void *item)
{
	if (relay->thread == NULL) {
		relay->work(item, relay->context);
		return;
	}
	g_async_queue_push(relay->waiting, item);
	relay->unfinished++;
}

void
relay_wait(struct relay *relay, unsigned unfinished)
{
	for (; relay->unfinished > unfinished; relay->unfinished--)
		g_async_queue_pop(relay->done);
}
