/* The state of the process's recording, which all its threads share. */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include "base/sys.h"

enum recording_state {
	RECORDING_NOT_STARTED,
	RECORDING_STARTED,
	RECORDING_STOPPED
};

/* A window that mttrace asks for stands in for the process's own trace. */
enum output { OUTPUT_OWN, OUTPUT_WINDOW, OUTPUT_COUNT };

struct recording {
	_Atomic enum recording_state state; /* Of the present output. */
	_Atomic enum output output;
	_Atomic uint32_t generation; /* Rises when the output changes. */
	atomic_bool is_paused, is_threaded;
	atomic_bool has_blocks; /* Some code that has run records `alloc`. */
	atomic_bool has_state;	/* Some code that is loaded records `state`. */
	_Atomic uint32_t changes; /* Rises after any of the above changes. */
	uint32_t first_word; /* Lower entry words are of a parent's trace. */
	uint32_t threads;    /* How many have begun. */
	_Atomic uint32_t streams;
	/* The program, mttrace or sampling may pause and resume it. */
	atomic_bool is_switchable;
};

/* The kernel zeroes this page in the child of any kind of fork. */
struct this_process {
	_Alignas(ARCH_PAGE_MAX) int pid;
	bool is_current; /* `recording` is this process's, not its parent's. */
	sys_mutex lock, signal_lock;
};

extern struct recording recording;
extern struct this_process this_process;

#define recording_lock() sys_lock(&this_process.lock)
#define recording_unlock() sys_unlock(&this_process.lock)

/* Whether this is a child that runs in its parent's memory. */
bool process_is_vfork_child(void);

/* Zeros that are never freed, or NULL. The recording must be locked. */
void *recording_allocate(size_t size);

void recording_forget_parent(void);

#endif
