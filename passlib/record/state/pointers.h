/* Finds the memory that a call of untraced code may write. */
#ifndef PASSLIB_STATE_POINTERS_H
#define PASSLIB_STATE_POINTERS_H

#include "record/probe/notes.h"

/*
 * Returns pairs of values, as __mtcc_state_called() takes them: a pointer, and
 * its size and enum abi_extent. Free the array with g_ptr_array_unref().
 */
GPtrArray *pointers_list(const struct probe *);

#endif
