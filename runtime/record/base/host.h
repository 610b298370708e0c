/* What differs between a program with a C library and one without. */
#ifndef RECORD_HOST_H
#define RECORD_HOST_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

struct launch {
	char **arguments, **environment; /* Either may be NULL. */
	const char *path;
	const void *stack_start;
	bool is_privileged;
};

/* Works before any constructor has run. */
struct launch host_launch(void);

/* An executable or a library, as it was loaded. */
struct module {
	const char *path; /* Empty for the executable. */
	uintptr_t load_address;
	const Elf64_Phdr *segments;
	size_t segment_count;
};

/* Finds the module that holds an address. It takes no lock. */
bool host_find_module(const void *address, struct module *);

/* Arranges a call of process_end_thread() when this thread ends, if it can. */
bool host_watch_thread(void);

/* The calling thread's pthread_t, or 0. */
unsigned long host_thread_handle(void);

/* Whether the process is sure never to have had a second thread. */
bool host_has_one_thread(void);

/* Whether the program installs all its signal handlers through the recorder. */
bool host_sees_handlers(void);

/*
 * Whether the recorder sees the calls of malloc() and free() that untraced code
 * makes.
 */
bool host_sees_blocks(void);

#endif
