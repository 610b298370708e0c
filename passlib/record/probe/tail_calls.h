/*
 * A call in tail position must stay one, or mutual recursion would overflow the
 * stack. So nothing is put between such a call and its return: the function
 * logs its exit first.
 */
#ifndef PASSLIB_TAIL_CALLS_H
#define PASSLIB_TAIL_CALLS_H

#include "record/function/traced.h"

/* Notes the tail calls, and gives each one a return of its own. */
void tail_calls_prepare(struct traced_function *);

#endif
