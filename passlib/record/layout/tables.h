/* Writes a layout's groups, nodes and steps as rows of the plan. */
#ifndef PASSLIB_TABLES_H
#define PASSLIB_TABLES_H

#include "record/layout/groups.h"

void tables_write(const struct layout *);

#endif
