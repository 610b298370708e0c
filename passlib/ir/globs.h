#ifndef PASSLIB_GLOBS_H
#define PASSLIB_GLOBS_H

#include <stdbool.h>

/* Whether `name` matches one of some globs, which spaces separate. */
bool name_is_among(const char *name, const char *globs);

#endif
