/* The parts of debug information that LLVM-C has no getters for. */
#ifndef PASSLIB_METADATA_H
#define PASSLIB_METADATA_H

#include <glib.h>
#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>

#include "ir/ir.h"

/* From LLVM 21, a type's size and offset are operands too. */
#define TYPE_OPERANDS (LLVM_VERSION_MAJOR >= 21 ? 5 : 3)

/* Positions among a node's operands. */
enum {
	SCOPE_PARENT = 1, /* Of a block, a namespace or a type. */
	FILE_CHECKSUM = 2,
	VARIABLE_NAME = 1,
	VARIABLE_TYPE = 3,
	SUBPROGRAM_NAME = 2,
	SUBPROGRAM_LINKAGE_NAME = 3,
	SUBPROGRAM_TYPE = 4,
	SUBPROGRAM_UNIT = 5,
	UNIT_RETAINED_TYPES = 5,
	TYPE_BASE = TYPE_OPERANDS, /* Of a function's type, its signature. */
	TYPE_ELEMENTS = TYPE_OPERANDS + 1,
	TYPE_IDENTIFIER = TYPE_OPERANDS + 4
};

/* These take NULL, or any metadata, and then give nothing. */
bool metadata_is(LLVMMetadataRef, LLVMMetadataKind);
LLVMMetadataRef metadata_operand(struct ir *, LLVMMetadataRef, unsigned n);
const char *metadata_string(struct ir *, LLVMMetadataRef, unsigned n);
bool metadata_number(struct ir *, LLVMMetadataRef, unsigned n, uint64_t *);

/* A field as LLVM prints it, such as "encoding", or "". The caller frees it. */
char *metadata_field(struct ir *, LLVMMetadataRef, const char *name);

/* Whether a DIExpression is empty. */
bool metadata_is_identity(struct ir *, LLVMMetadataRef expression);

/* Its operands, some of them NULL. Free with g_ptr_array_unref(). */
GPtrArray *metadata_operands(struct ir *, LLVMMetadataRef);

/* The linker's name for the function that a subprogram describes. */
const char *metadata_symbol(struct ir *, LLVMMetadataRef subprogram);

/* A function's result type and then its parameters', as a tuple, or NULL. */
LLVMMetadataRef metadata_signature(struct ir *, LLVMValueRef function);

/* A global's DIGlobalVariableExpression, or NULL. */
LLVMMetadataRef metadata_of_global(LLVMValueRef global);

/* Where a piece that was split off a variable began in it, in bytes. */
bool metadata_fragment(struct ir *, LLVMMetadataRef expression, uint64_t *);

enum binding_kind {
	BINDING_VALUE,	  /* The variable has this value. */
	BINDING_ADDRESS,  /* The variable lives at this address. */
	BINDING_SLOT,	  /* It may live in an alloca, which is not named. */
	BINDING_INDIRECT, /* Its address is stored at this one. */
	BINDING_OTHER /* The record is about a part, or has an expression. */
};

/* What a debug record says about the whole of a variable. */
struct binding {
	enum binding_kind kind;
	LLVMMetadataRef variable;
	LLVMValueRef function, value;
	LLVMValueRef before; /* The instruction that the record precedes. */
	LLVMMetadataRef location;
	bool is_declaration; /* It holds for all of the variable's life. */
};

/* All of the module's, function by function. Free with g_array_unref(). */
GArray *metadata_bindings(struct ir *);

/* The same, with those of the last two kinds, which the other leaves out. */
GArray *metadata_all_bindings(struct ir *);

#endif
