/* What a linker's job makes, and where in it things can be added. */
#ifndef MTCC_LINKER_H
#define MTCC_LINKER_H

#include <stdbool.h>

#include <glib.h>

bool is_shared_library_name(const char *path);

bool linker_is_gold(const GPtrArray *);
bool linker_is_partial(const GPtrArray *job);
bool linker_makes_library(const GPtrArray *job);
bool linker_is_static(const GPtrArray *job);

/* Whether it links an executable with no C library and no shared library. */
bool linker_is_bare(GPtrArray *job);

const char *linker_entry_point(GPtrArray *job);

/* Adds arguments after the start files and before the user's inputs. */
void linker_add_first(GPtrArray *job, const char *const *words);
void linker_add_before_libc(GPtrArray *job, const char *const *words);

/*
 * Adds a directory to the run path. It goes after the user's directories,
 * unless CMake is going to edit those.
 */
void linker_add_run_path(GPtrArray *job, const char *directory);

#endif
