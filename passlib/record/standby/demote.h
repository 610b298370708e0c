/*
 * A body that is entered at a loop's head needs the values that the other body
 * has computed. So those go through stack slots, which both bodies share, until
 * LLVM's mem2reg has made phis of them.
 */
#ifndef PASSLIB_DEMOTE_H
#define PASSLIB_DEMOTE_H

#include "record/function/traced.h"

/*
 * Leaves `heads` with no phis, and no value live at them. Returns a map to
 * slots: from `thread`, and from each head for its cursor.
 */
GHashTable *demote_for_heads(
    struct traced_function *, GPtrArray *heads, LLVMValueRef thread);

#endif
