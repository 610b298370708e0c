/* What __attribute__((annotate("..."))) says of a module's functions. */
#ifndef PASSLIB_ANNOTATIONS_H
#define PASSLIB_ANNOTATIONS_H

#include <glib.h>
#include <llvm-c/Types.h>

/* Returns a table for annotations_of(), or NULL if the module has none. */
GHashTable *annotations_read(LLVMModuleRef);

/* The annotations of a symbol, with newlines between them. */
const char *annotations_of(GHashTable *, const char *symbol);

#endif
