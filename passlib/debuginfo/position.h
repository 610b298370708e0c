/* Source positions, from debug information where there is any. */
#ifndef PASSLIB_POSITION_H
#define PASSLIB_POSITION_H

#include <llvm-c/Types.h>

/* Interned: equal positions are one object, which lasts as its table does. */
struct position {
	const char *symbol;   /* Of the function that it was written in. */
	const char *function; /* Demangled. */
	const char *file, *directory;
	const char *checksum; /* The MD5 of the file, or empty. */
	unsigned line, column;
	const struct position *inlined_at;
};

struct ir;
struct positions;

struct positions *positions_new(struct ir *);
void positions_free(struct positions *);

const struct position *position_of_function(struct positions *, LLVMValueRef);

/* One that optimisation left with no line gets a neighbour's. */
const struct position *position_of(struct positions *, LLVMValueRef);

/* That of a DILocation. NULL gives NULL. */
const struct position *position_of_location(
    struct positions *, LLVMMetadataRef);

/* The first position in a block that has a line, else its function's. */
const struct position *position_of_block(struct positions *, LLVMBasicBlockRef);

/* The demangled form of a symbol, or else the symbol. The table owns it. */
const char *positions_demangle(struct positions *, const char *symbol);

#endif
