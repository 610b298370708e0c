#include "task.h"

#include <signal.h>

static void *
serve(void *argument)
{
	struct errand *errand = argument;

	pthread_mutex_lock(&errand->lock);
	while (errand->state != ERRAND_CLOSED) {
		if (errand->state != ERRAND_OFFERED) {
			pthread_cond_wait(&errand->changed, &errand->lock);
			continue;
		}
		errand->state = ERRAND_TAKEN;
		pthread_mutex_unlock(&errand->lock);
		errand->work(errand->argument);
		pthread_mutex_lock(&errand->lock);
		errand->state = ERRAND_IDLE;
		pthread_cond_signal(&errand->changed);
	}
	pthread_mutex_unlock(&errand->lock);
	return NULL;
}

/* The thread takes none of the signals that are meant for the client. */
static bool
start_thread(struct errand *errand)
{
	sigset_t all, mask;
	int error;

	errand->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	errand->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);
	error = pthread_create(&errand->thread, NULL, serve, errand);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return error == 0;
}

static void
announce(struct errand *errand, enum errand_state state)
{
	pthread_mutex_lock(&errand->lock);
	errand->state = state;
	pthread_mutex_unlock(&errand->lock);
	pthread_cond_signal(&errand->changed);
}

void
errand_offer(struct errand *errand, void (*work)(void *), void *argument)
{
	errand->work = work;
	errand->argument = argument;
	if (!errand->has_thread)
		errand->has_thread = start_thread(errand);
	if (errand->has_thread)
		announce(errand, ERRAND_OFFERED);
	else
		work(argument);
}

void
errand_finish(struct errand *errand)
{
	bool is_undone;

	if (!errand->has_thread)
		return;
	pthread_mutex_lock(&errand->lock);
	while (errand->state == ERRAND_TAKEN)
		pthread_cond_wait(&errand->changed, &errand->lock);
	is_undone = errand->state == ERRAND_OFFERED;
	errand->state = ERRAND_IDLE;
	pthread_mutex_unlock(&errand->lock);
	if (is_undone)
		errand->work(errand->argument);
}

void
errand_clear(struct errand *errand)
{
	if (!errand->has_thread)
		return;
	errand_finish(errand);
	announce(errand, ERRAND_CLOSED);
	pthread_join(errand->thread, NULL);
	pthread_cond_destroy(&errand->changed);
	pthread_mutex_destroy(&errand->lock);
	*errand = (struct errand){.state = ERRAND_IDLE};
}
