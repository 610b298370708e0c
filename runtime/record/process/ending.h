/* What is done when the process is about to end, by any route. */
#ifndef RECORD_ENDING_H
#define RECORD_ENDING_H

#include <stdint.h>

/* Finishes the traces, and adds flags to them. A signal handler may call it. */
void ending_note(uint32_t flags);

void ending_stop_helpers(void);

#endif
