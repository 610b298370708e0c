#ifndef PASSLIB_CALL_ACCESS_H
#define PASSLIB_CALL_ACCESS_H

#include "access/range.h"

/* As access_describe(), for a call. The builder must be just before it. */
unsigned call_access_describe(
    struct ir *, LLVMValueRef call, struct access accesses[ACCESS_MAX]);

#endif
