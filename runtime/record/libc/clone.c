/* Stands in for clone(), whose children end with no destructors. */
#include <sched.h>
#include <stdarg.h>

#include "process/process.h"
#include "process/sharing.h"

int __clone(int (*)(void *), void *, int, void *, ...);

/* It is put at the top of the child's stack. */
struct errand {
	_Alignas(16) int (*function)(void *);
	void *argument;
	void (*finish)(void);
};

static int
run_errand(void *argument)
{
	struct errand *errand = argument;
	int status = errand->function(errand->argument);

	errand->finish();
	return status;
}

STAND_IN int
clone(int (*fn)(void *), void *child_stack, int flags, void *arg, ...)
{
	bool shares = flags & CLONE_VM;
	struct errand *errand = (struct errand *)((uintptr_t)child_stack &
				    -_Alignof(struct errand)) -
	    1;
	va_list rest;
	int child;

	va_start(rest, arg);
	void *parent_tid = va_arg(rest, void *);
	void *storage = va_arg(rest, void *);
	void *child_tid = va_arg(rest, void *);

	va_end(rest);
	if (fn == NULL || child_stack == NULL || (flags & CLONE_SETTLS) ||
	    (shares && (flags & CLONE_VFORK)))
		return __clone(fn, child_stack, flags, arg, parent_tid, storage,
		    child_tid);
	*errand = (struct errand){fn, arg, shares ? sharing_end : process_exit};
	if (shares)
		sharing_begin();
	child = __clone(
	    run_errand, errand, flags, errand, parent_tid, storage, child_tid);
	if (shares)
		sharing_name_child(child);
	return child;
}
