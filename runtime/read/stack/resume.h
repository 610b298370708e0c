/*
 * Works out from a restart how control got there: by a return, a jump, an
 * exception or a switch of coroutines.
 */
#ifndef READ_RESUME_H
#define READ_RESUME_H

#include "stack/stack.h"

/* Brings the restarting frame to the top. False if the stack is too deep. */
bool stack_resume(struct stack *, struct route *, const struct log_restart *);

#endif
