/*
 * The recorder is called from the middle of the program's code. On its fast
 * path it uses little stack and only general registers, and a signal may
 * interrupt it anywhere. All other work is done on the slow path: on a private
 * stack, with signals blocked and the vector registers saved.
 */
#ifndef RECORD_SLOW_PATH_H
#define RECORD_SLOW_PATH_H

#include "state/thread.h"

/* If there is no memory for a stack, the recording stops instead. */
void slow_path(void (*task)(void *), void *argument);

/*
 * Gives the thread an alternate signal stack, unless it has one. Without it, no
 * handler could note that the thread's own stack had overflowed.
 */
void signal_stack_install(void);
bool signal_stack_is_ours(const void *address);

/*
 * In a signal handler, runs a task on the stack that the kernel would have
 * chosen if the recorder had given the thread none.
 */
void signal_stack_avoid(
    void (*task)(void *), void *argument, const ucontext_t *interrupted);

#endif
