/*
 * Debug records become calls of llvm.dbg.* and back, so that LLVM-C can read
 * and copy them. Its own switch for that does nothing from LLVM 21 on, so these
 * name two methods of llvm::Function, which LLVM 19 to 22 all export.
 */
#ifndef PASSLIB_DEBUG_RECORDS_H
#define PASSLIB_DEBUG_RECORDS_H

#include <llvm-c/Types.h>

void debug_records_to_calls(LLVMValueRef function) __asm__(
    "_ZN4llvm8Function23convertFromNewDbgValuesEv");
void debug_calls_to_records(LLVMValueRef function) __asm__(
    "_ZN4llvm8Function21convertToNewDbgValuesEv");

#endif
