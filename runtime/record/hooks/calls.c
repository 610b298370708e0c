/* Open calls are kept off the stack, which is overwritten after a jump. */
#include "hooks/calls.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "hooks/values.h"

enum state {
	LIST_IDLE,
	LIST_HELD,   /* By its thread. */
	LIST_UNUSED, /* Its thread has ended. */
	LIST_TAKEN   /* For good, by the thread that is ending the process. */
};

enum {
	FIRST_CAPACITY = 128,
	/* Threads get ranges of tokens, as a coroutine may change threads. */
	TOKEN_RANGE_BITS = 40,
	/* How long the process's end waits for another thread's hook. */
	TIMEOUT_MS = 1000
};

static THREAD_LOCAL struct open_calls *own_list;
static _Atomic(struct open_calls *) all_lists;
static pthread_key_t thread_end;
static long process_id; /* A child of vfork() has another, and shares this. */

static void
end_thread(void *list)
{
	int saved_errno = 0;

	/* It may have been cancelled inside a hook. */
	if (!gate_close(&saved_errno))
		calls_recover();
	if (calls_hold(false) != NULL) {
		calls_leave_all(list);
		own_list->state = LIST_UNUSED;
		own_list = NULL;
	}
	gate_open(saved_errno);
}

static void
forget_other_threads(void)
{
	process_id = SYSCALL(SYS_getpid);
	for (struct open_calls *list = all_lists; list != NULL;
	    list = list->next) {
		if (list != own_list) {
			list->count = 0;
			list->state = LIST_UNUSED;
		}
	}
}

static void
set_up(void)
{
	process_id = SYSCALL(SYS_getpid);
	pthread_key_create(&thread_end, end_thread);
	pthread_atfork(NULL, NULL, forget_other_threads);
}

static struct open_calls *
hold_new_list(void)
{
	static _Atomic uint64_t list_count;
	struct open_calls *list;

	for (list = all_lists; list != NULL; list = list->next)
		if (list->state == LIST_UNUSED &&
		    COMPARE_AND_SET(&list->state, LIST_UNUSED, LIST_HELD))
			return list;
	if ((list = sys_map(sizeof(*list))) == NULL)
		return NULL;
	list->state = LIST_HELD;
	list->next_token = ++list_count << TOKEN_RANGE_BITS;
	list->next = all_lists;
	while (!atomic_compare_exchange_weak(&all_lists, &list->next, list))
		continue;
	return list;
}

struct open_calls *
calls_hold(bool create)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (own_list != NULL)
		return COMPARE_AND_SET(&own_list->state, LIST_IDLE, LIST_HELD) ?
		    own_list :
		    NULL;
	if (!create)
		return NULL;
	pthread_once(&once, set_up);
	if ((own_list = hold_new_list()) != NULL)
		pthread_setspecific(thread_end, own_list);
	return own_list;
}

void
calls_release(struct open_calls *list)
{
	atomic_store_explicit(&list->state, LIST_IDLE, memory_order_release);
}

void
calls_recover(void)
{
	values_offer(NULL);
	if (own_list != NULL)
		COMPARE_AND_SET(&own_list->state, LIST_HELD, LIST_IDLE);
}

uint64_t
calls_next_token(void)
{
	return own_list == NULL ? 0 : own_list->next_token;
}

static bool
grow(struct open_calls *list)
{
	size_t capacity =
	    list->capacity == 0 ? FIRST_CAPACITY : 2 * list->capacity;
	struct open_call *calls = sys_map(capacity * sizeof(*calls));
	struct open_call *old = list->calls;
	size_t old_size = list->capacity * sizeof(*calls);

	if (calls == NULL)
		return false;
	for (size_t i = 0; i < list->count; i++)
		calls[i] = old[i];
	list->calls = calls;
	list->capacity = capacity;
	if (old != NULL)
		sys_unmap(old, old_size);
	return true;
}

struct open_call *
calls_push(
    struct open_calls *list, const struct abi_pair *pair, const void *frame)
{
	if (list->count == list->capacity && !grow(list))
		return NULL;
	list->calls[list->count] = (struct open_call){
	    .pair = pair, .frame = frame, .token = list->next_token++};
	/* A signal handler may jump away at any point. */
	atomic_signal_fence(memory_order_release);
	return &list->calls[list->count++];
}

void
calls_leave(struct open_calls *list, size_t index, enum mtcc_exit how)
{
	struct open_call call = list->calls[index];
	const struct abi_hook *hook = &call.pair->leave;

	for (size_t i = index + 1; i < list->count; i++)
		list->calls[i - 1] = list->calls[i];
	/* Just past the end, the slot of the newest call is where it was. */
	list->calls[--list->count].slot = call.slot;
	if (how != MTCC_RETURN)
		values_offer_no_result();
	if (hook_is_defined(hook))
		((mtcc_leave_hook *)hook->function)(
		    call.pair->site, how, &list->calls[list->count].slot);
}

void
calls_leave_all(struct open_calls *list)
{
	while (list->count > 0)
		calls_leave(list, list->count - 1, MTCC_NORETURN);
}

static bool
take(struct open_calls *list)
{
	static const struct timespec millisecond = {.tv_nsec = 1000000};

	for (int waited = 0;
	    !COMPARE_AND_SET(&list->state, LIST_IDLE, LIST_TAKEN); waited++) {
		if (list->state >= LIST_UNUSED || waited == TIMEOUT_MS)
			return false;
		SYSCALL(SYS_nanosleep, &millisecond, NULL);
	}
	return true;
}

static void
end_process(bool with_other_threads)
{
	struct open_calls *list;
	int saved_errno;

	if (process_id != SYSCALL(SYS_getpid) || !gate_close(&saved_errno))
		return;
	if ((list = calls_hold(false)) != NULL) {
		calls_leave_all(list);
		calls_release(list);
	}
	for (list = all_lists; list != NULL && with_other_threads;
	    list = list->next)
		if (list != own_list && take(list))
			calls_leave_all(list);
	gate_open(saved_errno);
}

static void
end_all_threads(void)
{
	end_process(true);
}

EXPORT void
__mtcc_hook_exit(int skips_exit_handlers)
{
	end_process(skips_exit_handlers);
}

void
calls_watch_exit(void)
{
	static atomic_bool is_watching;

	if (!is_watching && !atomic_exchange(&is_watching, true))
		atexit(end_all_threads);
}
