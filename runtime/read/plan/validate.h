/*
 * Checks every reference in a plan once. The rest of the reader relies on this,
 * so each new column that refers to a row or a string needs a check here.
 */
#ifndef READ_PLAN_VALIDATE_H
#define READ_PLAN_VALIDATE_H

#include "plan/tables.h"

bool plan_is_valid(const struct plan *, struct pool *scratch);

#endif
