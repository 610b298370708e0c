/*
 * The part of a plan that only code built with `state` has: the source's types,
 * scopes and variables. They form a tree, much as DWARF's entries do. Unlike
 * PLAN_TYPES, which says how bytes are named, it has scalars and may be cyclic.
 */
#ifndef FORMAT_DECLARATIONS_H
#define FORMAT_DECLARATIONS_H

#include <stdint.h>

/* Unless it is said otherwise, `size` is in bytes and `value` is unused. */
enum declaration_kind {
	DECLARED_SIGNED,
	DECLARED_UNSIGNED,
	DECLARED_SIGNED_CHAR,
	DECLARED_UNSIGNED_CHAR,
	DECLARED_BOOL,
	DECLARED_FLOAT,
	DECLARED_COMPLEX,

	/* These are made from `type`, which is absent for void. */
	DECLARED_POINTER,
	DECLARED_REFERENCE,
	DECLARED_RVALUE_REFERENCE,
	DECLARED_CONST,
	DECLARED_VOLATILE,
	DECLARED_TYPEDEF,   /* One with no name stands for another qualifier. */
	DECLARED_ARRAY,	    /* Of `value` elements. */
	DECLARED_SIGNATURE, /* Its children are its parameters. */
	DECLARED_ENUM,

	DECLARED_STRUCT,
	DECLARED_CLASS,
	DECLARED_UNION,

	/* `value` is an offset in bits, and `size` the width of a bit-field. */
	DECLARED_MEMBER,
	DECLARED_BASE_CLASS,
	DECLARED_ENUMERATOR,
	DECLARED_PARAMETER,

	/* Scopes. The parent of an inlined function is the scope of its call.
	 */
	DECLARED_FUNCTION,
	DECLARED_BLOCK,

	/* `value` is one more than its row in PLAN_LOCALS. */
	DECLARED_LOCAL,
	/* Events of kind MT_BINDING locate it. `value` numbers it from 0. */
	DECLARED_BOUND,
	/* `value` is one more than its index in CHUNK_ADDRESSES, or 0. */
	DECLARED_GLOBAL,
	DECLARED_SYMBOL, /* The same, for code or data that has no type. */
	DECLARED_KIND_COUNT
};

enum declaration_flag {
	DECLARED_INCOMPLETE = 1 << 0,
	DECLARED_IN_CXX = 1 << 1, /* Of a type or a function. */
	/* `value` is how many bytes before the virtual table its offset is. */
	DECLARED_VIRTUAL = 1 << 2,
	DECLARED_VARIABLE_LENGTH = 1 << 3,
	DECLARED_THREAD_LOCAL = 1 << 4,
	DECLARED_UNOPTIMISED = 1 << 5 /* Of a function. */
};

/* References to other declarations are stored plus one. */
struct plan_declaration {
	uint64_t size, value;
	uint32_t kind, flags;
	uint32_t name, type, parent;
	uint32_t argument; /* A variable's place among the arguments, from 1. */
};

/* For plan_site.state. */
enum site_state {
	/* Of MT_STATEMENT: only a jump comes here, into the middle of a line.
	 */
	STATEMENT_CONTINUES = 1 << 0,
	/* A breakpoint on its line belongs here. */
	STATEMENT_BREAKS = 1 << 1,
	/* It is the first of its function, or of an inlined call. */
	STATEMENT_BEGINS = 1 << 2,

	/*
	 * Of MT_BINDING: the event's `address` is the variable's value, or
	 * where it is. With neither, its value is no longer known.
	 */
	BINDS_VALUE = 1 << 3,
	BINDS_ADDRESS = 1 << 4,

	/* Of MT_STORE: its bytes follow, as events of kind MT_CONTENTS. */
	STORE_IS_FOLLOWED = 1 << 5,
	/* Of MT_LOAD and MT_STORE: they are the two halves of a copy. */
	ACCESS_COPIES = 1 << 6
};

/* The code of an MT_CONTENTS event. */
enum contents_code {
	CONTENTS_WRITTEN, /* By the store that came just before. */
	CONTENTS_SEEN,	  /* Untraced code may have written them. */
	CONTENTS_MOVED,	  /* They are in a block that realloc() has moved. */
	/*
	 * Untraced code was given the address, and no bytes are logged. A size
	 * of 0 stands for the whole of the object there.
	 */
	CONTENTS_EXPOSED
};

#endif
