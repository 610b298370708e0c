/* The program's own controls, of <mtcc.h>. */
#ifndef RECORD_CONTROL_H
#define RECORD_CONTROL_H

#include "log/stream.h"

/*
 * Logs the marks made before any code had logged, in a stream that is parked.
 * Call it in the shelter.
 */
void marks_log_early(struct stream *);

#endif
