/* Makes a module record itself. */
#ifndef PASSLIB_RECORD_H
#define PASSLIB_RECORD_H

#include "record/function/traced.h"

bool record_module(struct ir *, struct positions *,
    const struct record_options *, GString *error);

#endif
