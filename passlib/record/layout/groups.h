/*
 * The layout of a function's log. It has two sides: the groups, nodes and steps
 * that the reader follows, and the writes that the instrumented code makes.
 *
 * A group is a tree of blocks that share one tag byte. Each node of the tree is
 * a run of steps, and the data of a node follows that of its parent.
 */
#ifndef PASSLIB_GROUPS_H
#define PASSLIB_GROUPS_H

#include "plan.h"
#include "record/probe/notes.h"
#include "record/slice/terms.h"

/* Becomes a struct plan_step. OP_INPUT has its offset in operands[0]. */
struct step {
	uint8_t op, bits, from_bits;
	uint32_t target;
	struct operand {
		uint32_t slot;
		LLVMValueRef symbol;
		uint64_t offset;
	} operands[3];
};

struct node {
	struct group *group;
	struct node *parent;
	uint32_t index; /* In its group. */
	uint32_t tag, size;
	GArray *steps;
	uint32_t settled_count, tail_count;
	enum plan_exit exit;
	struct group *target;
	uint32_t site, call_site;
	uint32_t vertex; /* For liveness.c. */
};

/* Where a group's cursor comes from. */
enum origin {
	ORIGIN_ENTRY,
	ORIGIN_EDGES,	/* From its block's predecessors. */
	ORIGIN_THREAD,	/* From struct abi_thread, after a call. */
	ORIGIN_PREVIOUS /* From the previous group in its block. */
};

struct group {
	uint32_t index;
	unsigned flags; /* enum plan_group_flag. */
	enum origin origin;
	enum stamp stamp;
	bool checks;
	uint32_t tag_count;
	GPtrArray *nodes;
	GPtrArray *sources;    /* Nodes that reach it without a restart. */
	GPtrArray *live_terms; /* The terms that a restart states. */

	/* For emit.c. */
	LLVMValueRef phi, cursor;
	GHashTable *incoming; /* Cursors, by predecessor. */
};

enum write_kind {
	WRITE_HEAD, /* Begins `next`, which may follow `group`. */
	WRITE_TAG,  /* `size` is the tag. */
	WRITE_NUMBER,
	WRITE_VALUE,
	WRITE_PEEK,
	WRITE_TICKS,
	WRITE_JUMP, /* The group ends at `offset`; `next` may follow. */
	WRITE_CALL, /* It ends there, and a call follows. */
	WRITE_LEAVE /* It ends there, and the function returns. */
};

struct write {
	enum write_kind kind;
	LLVMValueRef before, value;
	struct group *group, *next;
	uint32_t offset, size;
};

struct layout {
	struct traced_function *traced;
	struct terms *terms;
	LLVMValueRef frame; /* The base of the locals' offsets, or NULL. */
	bool is_checked;
	uint32_t slot_count;
	GPtrArray *groups;
	GArray *writes;	    /* Each cursor is defined before it is used. */
	GHashTable *places; /* Where each value was last written. */
};

#endif
