/*
 * The helper that compresses on another core. It leaves when it is idle, and
 * may be killed at any moment with no loss.
 */
#ifndef RECORD_COMPRESSOR_H
#define RECORD_COMPRESSOR_H

#include <stdbool.h>

/* Whether one may be started. Call these two on the slow path. */
bool compressor_is_possible(void);
void compressor_wake(void);

bool compressor_exists(void);
void compressor_stop(void);
void compressor_forget_parent(void);

#endif
