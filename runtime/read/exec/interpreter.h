/*
 * Runs a plan's steps. Each is compiled to an instruction that holds its own
 * handler, and handlers pass control on by tail calls. A path's last
 * instruction goes straight on to the next group's path when it can.
 */
#ifndef READ_INTERPRETER_H
#define READ_INTERPRETER_H

#include "exec/batch.h"

/* The bits of a frame's address that an entry group has. */
#define ADDRESS_BITS 48

struct instruction;
struct path;

struct machine {
	struct batch *batch;
	const uint8_t *whole; /* Groups that end by here may be run. */
	const struct mt_event *full;
	uint64_t id_origin; /* See machine_id(). */
	uint32_t detail;

	/* Where it stopped. */
	struct path *path;
	const uint8_t *group;
	struct mt_event *out;
};

typedef void handler(const struct instruction *, uint64_t *slots,
    const uint8_t *group, struct mt_event *out, struct machine *);

/* A slot plus a constant. */
struct __attribute__((packed, aligned(4))) term {
	uint64_t offset;
	uint32_t slot;
};

struct instruction {
	handler *run;
	union {
		struct {
			struct term a, b, c;
			uint32_t target;
			uint64_t mask;
			uint8_t op;
			uint8_t spare_bits; /* Above those of an operand. */
		} compute;
		struct {
			struct mt_event model; /* With the terms' offsets. */
			uint32_t address, size;
			struct term mask; /* Or a computed value. */
			uint16_t pointers;
			uint8_t op, lanes;
		} event;
		struct {
			uint32_t image, size;
		} detail;
		struct {
			uint32_t first, count; /* Within the item. */
		} ids;
		struct {
			struct path *path;
			struct path *const *next;
			uint32_t size, next_count;
		} exit;
	};
};

/* A way out of a dynamic exit, in a table with open addressing. */
struct way {
	uint32_t group, node; /* Group 0 marks an empty entry. */
	struct path *path;
};

/* Where a path's machine code and its data are. See native/output.h. */
struct native_path {
	uint32_t steps; /* 0 if it has none. */
	uint32_t number;
	uint32_t ways, first_way;
};

/* The steps from a group's start to one of its nodes, and that node's exit. */
struct path {
	const struct plan_node *node;
	struct route *route;
	struct route *next; /* After EXIT_GOTO or EXIT_CALL, or NULL. */
	struct way *ways;
	struct path *older;   /* All compiled paths are in a list. */
	struct route *callee; /* The entry that last followed its call. */
	uint64_t hits, hits_counted;
	uint64_t hot_hits; /* With this many, it is left to machine code. */
	struct native_path native;
	uint32_t size, way_mask;
	struct instruction code[];
};

handler run_input, run_add, run_index, run_linear;
handler run_event, run_event_with_data, run_checked_event, run_lanes;
handler run_event_with_value;
handler run_check, run_detail, run_ids, run_goto, run_dynamic, run_stop;

/* For OP_CHECK, and the computations after OP_LINEAR. */
handler *handler_of_op(enum plan_op);

/* Lets one handler run two instructions, where there is one that can. */
void pair_instructions(struct instruction *, size_t count);

/* The id at which a group of the part that is being run starts. */
static inline uint64_t
machine_id(const struct machine *machine, const uint8_t *group)
{
	return machine->id_origin + ((uintptr_t)group << ID_OFFSET_SHIFT);
}

/* Returns the entry for `group`, or the empty one where it would be. */
static inline struct way *
path_way(const struct path *path, uint32_t group)
{
	uint32_t i = group & path->way_mask;

	while (path->ways[i].group != 0 && path->ways[i].group != group)
		i = (i + 1) & path->way_mask;
	return &path->ways[i];
}

static inline uint64_t
log_u64(const uint8_t *at)
{
	uint64_t value;

	__builtin_memcpy(&value, at, sizeof(value));
	return value;
}

static inline uint64_t
low_bits(unsigned count)
{
	return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

#endif
