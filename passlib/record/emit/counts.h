/* Instruments a function for the kind `counts`, which writes no log. */
#ifndef PASSLIB_COUNTS_H
#define PASSLIB_COUNTS_H

#include "record/function/traced.h"

void counts_instrument(struct traced_function *);

#endif
