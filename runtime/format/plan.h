/*
 * The plan of a translation unit: all that the reader needs to turn its log
 * into events. See mtt(5).
 *
 * A plan is one Zstandard frame. It holds a header, a directory with an entry
 * for each table, and then the tables. A table is stored by byte columns,
 * which compress better than rows. A string is an offset into PLAN_STRINGS.
 * Any other reference is the index of a row, or PLAN_NONE.
 *
 * Plans grow in two ways that need no new version, because a reader skips what
 * it does not know, and takes what an older plan lacks to be empty or zero:
 *
 * - A new table goes at the end of PLAN_TABLES.
 * - A new column goes at the end of its row's structure, after any padding.
 *   Zero must mean "not known". String 0 is empty, and a new reference to a
 *   row is stored plus one, which turns PLAN_NONE into zero.
 *
 * Raise PLAN_VERSION only if an older reader would replay a plan wrongly, as
 * it would one with a new operation.
 */
#ifndef FORMAT_PLAN_H
#define FORMAT_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <mttrace.h>

#include "declarations.h"

#define PLAN_VERSION 2
#define PLAN_NONE UINT32_MAX

#define PLAN_SIZE_MAX (1u << 30)
#define PLAN_SLOTS_MAX (1u << 20)
#define PLAN_NESTING_MAX 1024 /* Of inlined calls, and of types. */
#define PLAN_LANES_MAX 64

/*
 * A table of the unit is shared by its functions. In any other, each function
 * has a run of rows, and its references count from the start of that run.
 */
enum plan_scope { SCOPE_UNIT, SCOPE_FUNCTION };

/* X(name, the reader's member, row, scope). The order is part of the format. */
/* clang-format off */
#define PLAN_TABLES(X) \
	X(STRINGS, strings, char, UNIT) \
	X(POSITIONS, positions, struct plan_position, UNIT) \
	X(TYPES, types, struct plan_type, UNIT) \
	X(MEMBERS, members, struct plan_member, UNIT) \
	X(GLOBALS, globals, struct plan_variable, UNIT) \
	X(FUNCTIONS, functions, struct plan_function, UNIT) \
	X(BLOCKS, blocks, struct plan_block, FUNCTION) \
	/* Positions: the lines of each block. */ \
	X(LINES, lines, uint32_t, FUNCTION) \
	X(EDGES, edges, struct plan_edge, FUNCTION) \
	X(SITES, sites, struct plan_site, FUNCTION) \
	X(FIELDS, fields, struct plan_field, FUNCTION) \
	X(LOCALS, locals, struct plan_variable, FUNCTION) \
	/* Globals that the function uses, or PLAN_NONE for code. */ \
	X(SYMBOLS, symbols, uint32_t, FUNCTION) \
	X(GROUPS, groups, struct plan_group, FUNCTION) \
	X(LIVES, lives, struct plan_live, FUNCTION) \
	X(NODES, nodes, struct plan_node, FUNCTION) \
	X(STEPS, steps, struct plan_step, FUNCTION) \
	X(OPERANDS, operands, struct plan_operand, FUNCTION) \
	X(ARCS, arcs, struct plan_arc, FUNCTION) \
	X(COSTS, costs, struct plan_cost, FUNCTION) \
	X(FLOWS, flows, struct plan_flow, FUNCTION) \
	X(LOOPS, loops, struct plan_loop, FUNCTION) \
	X(DECLARATIONS, declarations, struct plan_declaration, UNIT) \
	/* New tables go here. */
/* clang-format on */

#define PLAN_TABLE_NAME(name, member, row, scope) PLAN_##name,
enum plan_table { PLAN_TABLES(PLAN_TABLE_NAME) PLAN_TABLE_COUNT };

struct plan_header {
	uint32_t version;
	uint32_t table_count;
};

/*
 * An entry of the directory. The rows of a table with SCOPE_FUNCTION come
 * after a uint32_t column that gives the length of each function's run.
 */
struct plan_extent {
	uint32_t rows;
	uint16_t row_size;
	uint16_t scope;
};

/* A position or a type refers only to earlier ones. */
struct plan_position {
	uint32_t symbol, function, file, directory;
	uint32_t line, column, inlined_at;
	uint32_t checksum; /* A string: the MD5 of the file. */
};

struct plan_type {
	uint64_t size, stride;
	uint32_t name, element, first_member, member_count;
	uint32_t keyword, file, line, alignment;
};

struct plan_member {
	uint64_t offset, size;
	uint32_t name, type;
	uint32_t declaration, alignment, bits, is_implicit;
};

struct plan_variable {
	uint64_t size;
	uint32_t name, type;
};

/* A function's first site is that of its entry. */
struct plan_function {
	uint32_t symbol, position;
	uint32_t kinds;	    /* enum mt_trace_kind. */
	uint32_t has_token; /* Whether it makes calls that return to it. */
	uint32_t slot_count;
	uint32_t has_alias; /* Whether calls may know it by another symbol. */
};

struct plan_block {
	uint32_t name, position, first_line, line_count;
};

/* How many of a block's instructions that make code are on one line. */
struct plan_cost {
	uint32_t block, position, instructions;
};

struct plan_edge {
	uint32_t from, to, label, site;
};

/* What only the compiler knows of a loop. See struct mt_loop. */
struct plan_loop {
	uint32_t header; /* A block. */
	uint32_t position, is_widened, register_count, register_names;
};

enum plan_site_flag {
	SITE_STEP = 1 << 15, /* See `is_step` in struct mt_site. */
	SITE_ATOMIC = 1 << 0,
	SITE_SILENT = 1 << 1,	/* An entry or exit that is not recorded. */
	SITE_SWITCHES = 1 << 2, /* A call that may resume another stack. */
	SITE_THROWS = 1 << 3,	/* A call that starts unwinding. */
	SITE_JUMPS = 1 << 4,	/* A call of longjmp() or its kin. */
	SITE_INTERNAL = 1 << 5	/* A call that the program did not make. */
};

struct plan_site {
	uint32_t kind;	/* enum mt_kind. */
	uint32_t flags; /* enum plan_site_flag. */
	uint32_t position, block, name, text;
	uint32_t edge; /* Of a branch or a jump; where an invoke unwinds to. */
	uint32_t first_field, field_count;
	uint32_t type, type_offset, address_from;
	uint32_t pc; /* The symbol that is its instruction's address. */
	uint8_t code, order, provenance, unused; /* As in struct mt_site. */
	/* With `state`: its scope, or the variable of an MT_BINDING, plus one.
	 */
	uint32_t declaration;
	uint32_t state;		  /* enum site_state. */
	uint16_t family, effects; /* These three are as in struct mt_site. */
	struct mt_source sources[MT_SOURCES];
	uint32_t result_type; /* Plus one. */
};

/* As struct mt_flow. */
struct plan_flow {
	uint32_t site, from, index;
	uint8_t use, source, way, unused;
};

enum plan_role {
	ROLE_RESULT,
	ROLE_OPERAND,
	ROLE_POINTEE, /* What the last operand points to, after a flag byte. */
	ROLE_TICKS,
	ROLE_POINTERS, /* One for each lane. */
	ROLE_COUNT
};

/* Where the reader finds a field's bytes. */
enum plan_source {
	FIELD_LOGGED,
	FIELD_LOADED,	/* Logged too, but a pointee that has no flag byte. */
	FIELD_CONSTANT, /* In `constant`. */
	FIELD_COMPUTED, /* In operand c of its site's step. It is the only
			   field. */
	FIELD_SOURCE_COUNT
};

/*
 * A value that belongs to a site's event, `offset` bytes into the group. Other
 * fields, and inputs, may use the same bytes.
 */
struct plan_field {
	uint32_t role, offset, size;
	uint32_t type; /* A string. */
	uint32_t element_class, element_size;
	uint64_t constant;
	uint32_t source, unused;
};

enum plan_group_flag {
	GROUP_NAMED = 1 << 0,	/* A dynamic exit may lead here. */
	GROUP_LANDING = 1 << 1, /* A landing pad. */
	GROUP_RETURNS_TWICE = 1 << 2,
	GROUP_AFTER_CALL = 1 << 3
};

struct plan_group {
	uint32_t flags, first_node, node_count, first_live, live_count;
};

/* A slot whose value a restart at the group must log. */
struct plan_live {
	uint32_t slot, size;
};

enum plan_exit {
	EXIT_NONE,    /* A child, or nothing, comes next. */
	EXIT_GOTO,    /* To group `target`. */
	EXIT_CALL,    /* At `site`; group `target`, if any, follows. */
	EXIT_RETURN,  /* At `site`. */
	EXIT_TAIL,    /* A return at `site`, by way of call site `target`. */
	EXIT_UNWIND,  /* At `site`. */
	EXIT_DYNAMIC, /* By the untagged child that leads to the next group. */
	EXIT_COUNT
};

/*
 * A run of steps in a group's tree. Every path through the node takes its first
 * `body_count` steps, and `settled_count` of those have run by the time its tag
 * is stored. Only a path that ends here takes the `tail_count` steps after
 * them.
 */
struct plan_node {
	uint32_t parent; /* An earlier node of the group. */
	uint32_t tag;	 /* 0 if it has none. */
	uint32_t size;	 /* Of the group, when it ends here. */
	uint32_t first_step, settled_count, body_count, tail_count;
	uint32_t exit, target, site;
};

/*
 * Steps compute with a frame's slots. A slot holds an integer with zeros above
 * its width. No step traps: a division by zero gives zero.
 */
enum plan_op {
	/* These set slot `target`, to `bits` bits of: */
	OP_INPUT,  /* the log, `a` bytes into the group */
	OP_LINEAR, /* a + b * c, with b signed, of `from_bits` */
	OP_SHL,
	OP_LSHR,
	OP_ASHR,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_UDIV,
	OP_SDIV,
	OP_UREM,
	OP_SREM,
	OP_UMIN,
	OP_UMAX,
	OP_SMIN,
	OP_SMAX,
	OP_EQ,
	OP_NE,
	OP_ULT,
	OP_ULE,
	OP_SLT,
	OP_SLE,	   /* of `from_bits` */
	OP_SELECT, /* a ? b : c */

	/* These make events at site `target`: */
	OP_EVENT,  /* with address a and size b */
	OP_MASKED, /* for each of `bits` lanes of size b that is set in c */
	OP_PACKED,
	OP_SCATTERED,
	OP_CHECK, /* a gap, if a and b differ */
	OP_COUNT
};

#define OP_FIRST_EVENT OP_EVENT

/* `a`, `b` and `c` are operands, except in OP_INPUT. Operand 0 is zero. */
struct plan_step {
	uint8_t op, bits, from_bits, unused;
	uint32_t target, a, b, c;
};

enum { SLOT_ZERO, SLOT_FRAME, SLOT_FIRST };

/*
 * The sum of a slot, an offset, and a symbol's value if there is one. Symbols
 * are the function's locals, which are offsets, and then its globals.
 */
struct plan_operand {
	uint64_t offset;
	uint32_t slot, symbol;
};

/*
 * For `counts`: the flow graph, closed by one more block that stands for the
 * function's callers. The arcs with no counter form a spanning tree.
 */
struct plan_arc {
	uint32_t from, to, site, counter;
};

static inline size_t
plan_row_size(enum plan_table table)
{
#define PLAN_ROW_SIZE(name, member, row, scope) sizeof(row),
	static const uint16_t sizes[] = {PLAN_TABLES(PLAN_ROW_SIZE)};

	return sizes[table];
}

static inline bool
plan_is_per_function(enum plan_table table)
{
#define PLAN_SCOPE(name, member, row, scope) SCOPE_##scope,
	static const uint8_t scopes[] = {PLAN_TABLES(PLAN_SCOPE)};

	return scopes[table] == SCOPE_FUNCTION;
}

/* Turns rows into byte columns. */
static inline void
plan_transpose(uint8_t *to, const uint8_t *from, size_t rows, size_t columns)
{
	for (size_t row = 0; row < rows; row++)
		for (size_t column = 0; column < columns; column++)
			to[column * rows + row] = from[row * columns + column];
}

#endif
