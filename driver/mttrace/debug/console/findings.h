/* The findings of `mttrace check`, as places to go to. */
#ifndef DEBUG_FINDINGS_H
#define DEBUG_FINDINGS_H

#include "debug/console/console.h"

struct console_finding {
	const struct mt_process *process;
	char event[MT_NAME_SIZE];
	char *text;
};

/* Runs the checks the first time. The console owns the array. */
const GArray *findings_of(struct console *);

#endif
