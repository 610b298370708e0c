/* What differs between a program with a C library and one without. */
#ifndef RECORD_HOST_H
#define RECORD_HOST_H

#include <stdbool.h>

struct launch {
	char **arguments, **environment; /* Either may be NULL. */
	const char *path;
	const void *stack_start;
	bool is_privileged;
};

/* Works before any constructor has run. */
struct launch host_launch(void);

/* Arranges a call of process_end_thread() when this thread ends, if it can. */
bool host_watch_thread(void);

/* The calling thread's pthread_t, or 0. */
unsigned long host_thread_handle(void);

/* Whether the program's signal handlers are all installed through us. */
bool host_sees_handlers(void);

#endif
