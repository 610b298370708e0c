/* Finds a global, or a part of one, from its name. */
#ifndef ANALYSIS_HISTORY_GLOBAL_LOOKUP_H
#define ANALYSIS_HISTORY_GLOBAL_LOOKUP_H

#include <glib.h>

#include "base/address_range.h"
#include "mttrace.h"

/*
 * The ranges (struct address_range) that an expression such as `total`,
 * `config.limit` or `table[3].key` names in a process. Statics of different
 * files may share a name. Free with g_array_unref().
 */
GArray *globals_named(const struct mt_process *, const char *expression);

#endif
