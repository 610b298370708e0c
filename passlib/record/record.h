/* Makes a module record itself. */
#ifndef PASSLIB_RECORD_H
#define PASSLIB_RECORD_H

#include "ir.h"
#include "mtpass.h"
#include "rules.h"

struct record_options {
	unsigned kinds; /* enum mt_trace_kind, where no rule says otherwise. */
	enum mtpass_logging logging;
	struct rules *rules;
};

bool record_module(struct ir *, struct positions *,
    const struct record_options *, GString *error);

#endif
