/* The executable and the libraries of a process. */
#ifndef READ_MODULES_H
#define READ_MODULES_H

#include "file/trace.h"

/* Adds the module that a CHUNK_MODULE's body describes. False if it is bad. */
bool trace_add_module(struct trace *, const uint8_t *body, size_t size);

#endif
