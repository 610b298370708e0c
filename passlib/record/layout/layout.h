/*
 * A function's log, laid out: the groups and steps that the reader follows,
 * and the writes that the code must make for it.
 */
#ifndef RECORD_LAYOUT_H
#define RECORD_LAYOUT_H

#include "slice.h"

/* As struct plan_step. An OP_INPUT has its place in operands[0].offset. */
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
	ORIGIN_EDGES,	/* Its block's predecessors. */
	ORIGIN_THREAD,	/* Other code has run. */
	ORIGIN_PREVIOUS /* The group before it, in the same block. */
};

struct group {
	uint32_t index;
	unsigned flags; /* enum plan_group_flag. */
	enum origin origin;
	bool checks, stamps;
	uint32_t tag_count;
	GPtrArray *nodes;
	GPtrArray *sources; /* Nodes that lead to it with no certain restart. */
	GPtrArray *lives;   /* The terms that a restart states. */

	/* For emit.c. */
	LLVMValueRef phi, cursor;
	GHashTable *incoming; /* Cursors, by predecessor. */
};

enum write_kind {
	WRITE_HEAD, /* Finds the cursor of `next`, which may follow `group`. */
	WRITE_TAG,  /* `size` is the tag. */
	WRITE_NUMBER,
	WRITE_VALUE,
	WRITE_PEEK,
	WRITE_TICKS,
	WRITE_PASS,  /* The group ends at `offset`; `next` may follow. */
	WRITE_YIELD, /* It ends there, and other code runs. */
	WRITE_LEAVE  /* The same, and the frame ends too. */
};

struct write {
	enum write_kind kind;
	LLVMValueRef before, value;
	struct group *group, *next;
	uint32_t offset, size;
};

struct layout {
	struct subject *subject;
	struct terms *terms;
	LLVMValueRef frame; /* What locals are measured from, or NULL. */
	bool is_checked;
	uint32_t slot_count;
	GPtrArray *groups;
	GArray *writes; /* In an order that defines each cursor first. */
	GHashTable
	    *places; /* Where each value was last written: see steps.c. */
};

/* A place being laid out. */
struct pen {
	struct layout *layout;
	struct node *node;
	LLVMValueRef before;
	uint32_t run;	      /* Bytes between the last check and the group. */
	uint32_t open_fields; /* Those that must yet go in this group. */
};

/* Code checks the limit about this often, in bytes. */
#define RUN_MAX 1024

/* routes.c: gives blocks to the edges that need them. Comes before probing. */
void routes_prepare(struct subject *);
bool block_starts_group(const struct block *);

/* layout.c: the first five members must be set. */
void layout_build(struct layout *);
void layout_clear(struct layout *);

/* steps.c: these add to the pen's node. */
void pen_write(struct pen *, struct write);
void pen_input(struct pen *, LLVMValueRef, unsigned bytes, uint32_t slot);
void pen_define(struct pen *, LLVMValueRef);
void pen_event(struct pen *, uint32_t site);
void pen_cross(struct pen *, const struct edge *);

struct action;
void pen_act(struct pen *, const struct action *);

/* liveness.c: fills in `lives`. False if there are too many. */
bool liveness_find(struct layout *);

/* tables.c: adds the layout to the plan. */
void tables_write(const struct layout *);

/* emit.c: adds the writes to the function. */
void emit_writes(const struct layout *, LLVMValueRef descriptor);

struct emitter {
	const struct layout *layout;
	struct ir *ir;
	LLVMValueRef descriptor, thread;
};

/* restart.c: these build a check of the cursor, and return the one to use. */
LLVMValueRef restart_at_entry(const struct emitter *, LLVMValueRef cursor);
LLVMValueRef restart_in_body(
    const struct emitter *, LLVMValueRef cursor, const struct group *);

/* Stores an integer or a pointer, as an integer of so many bytes. */
void store_number(
    struct ir *, LLVMValueRef, unsigned bytes, LLVMValueRef place);

/* The same integer, not stored. */
LLVMValueRef build_number(struct ir *, LLVMValueRef, unsigned bytes);

/* The bytes that a restart gives to a value. */
unsigned live_bytes(LLVMValueRef);

#endif
