/* The recording as a whole: its start, its end, and forks. */
#ifndef RECORD_PROCESS_H
#define RECORD_PROCESS_H

#include "base/sys.h"

enum process_state { PROCESS_UNSTARTED, PROCESS_RECORDING, PROCESS_STOPPED };

struct process {
	_Atomic enum process_state state;
	atomic_bool is_paused, is_threaded;
	/* Rises after any of the above changes. */
	_Atomic uint32_t changes;
	/* Lower entry words are those of a parent's trace. */
	uint32_t first_word;
};

/* The kernel clears this in the child of any kind of fork. */
struct unforked {
	_Alignas(PAGE) int pid;
	bool is_current; /* `process` describes this process, not its parent. */
	sys_mutex lock, signal_lock;
};

extern struct process process;
extern struct unforked unforked;

/* The constructor, the child's fork handler and the destructor. */
void process_load(void);
void process_forked(void);
void process_exit(void);

/* Whether this is a child that runs in its parent's memory, as vfork()'s. */
bool process_is_borrowed(void);

/* Opens the trace, unless that has been tried. Call it in the shelter. */
void process_start(void);

/* Returns false if the recording had already stopped. */
bool process_stop(void);

/* Makes every thread restart at its next check. */
void process_announce(void);

/* The thread runs on in the same process, whatever it gave notice of. */
void process_dismiss_notices(void);

void process_lock(void);
void process_unlock(void);

/* Zeros that are never freed, or NULL. Call it with the process locked. */
void *process_allocate(size_t size);

#endif
