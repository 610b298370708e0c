#include "task.h"

#include <signal.h>

static void *
serve(void *argument)
{
	struct task *task = argument;

	pthread_mutex_lock(&task->lock);
	while (task->state != TASK_CLOSED) {
		if (task->state != TASK_SUBMITTED) {
			pthread_cond_wait(&task->changed, &task->lock);
			continue;
		}
		task->state = TASK_RUNNING;
		pthread_mutex_unlock(&task->lock);
		task->work(task->argument);
		pthread_mutex_lock(&task->lock);
		task->state = TASK_IDLE;
		pthread_cond_signal(&task->changed);
	}
	pthread_mutex_unlock(&task->lock);
	return NULL;
}

/* The thread takes none of the signals that are meant for the client. */
static bool
start_thread(struct task *task)
{
	sigset_t all, mask;
	int error;

	task->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	task->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);
	error = pthread_create(&task->thread, NULL, serve, task);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return error == 0;
}

static void
set_state(struct task *task, enum task_state state)
{
	pthread_mutex_lock(&task->lock);
	task->state = state;
	pthread_mutex_unlock(&task->lock);
	pthread_cond_signal(&task->changed);
}

void
task_submit(struct task *task, void (*work)(void *), void *argument)
{
	task->work = work;
	task->argument = argument;
	if (!task->has_thread)
		task->has_thread = start_thread(task);
	if (task->has_thread)
		set_state(task, TASK_SUBMITTED);
	else
		work(argument);
}

void
task_wait(struct task *task)
{
	bool has_not_begun;

	if (!task->has_thread)
		return;
	pthread_mutex_lock(&task->lock);
	while (task->state == TASK_RUNNING)
		pthread_cond_wait(&task->changed, &task->lock);
	has_not_begun = task->state == TASK_SUBMITTED;
	task->state = TASK_IDLE;
	pthread_mutex_unlock(&task->lock);
	if (has_not_begun)
		task->work(task->argument);
}

void
task_clear(struct task *task)
{
	if (!task->has_thread)
		return;
	task_wait(task);
	set_state(task, TASK_CLOSED);
	pthread_join(task->thread, NULL);
	pthread_cond_destroy(&task->changed);
	pthread_mutex_destroy(&task->lock);
	*task = (struct task){.state = TASK_IDLE};
}
