/*
 * The plan of a translation unit: all that the reader needs to turn its log
 * into events. See mtt(5).
 *
 * A plan is one Zstandard frame, of a header and then each table in order. A
 * table is stored by byte columns, which compress better than rows. Strings
 * are offsets into PLAN_STRINGS; other references are indices, or PLAN_NONE.
 */
#ifndef FORMAT_PLAN_H
#define FORMAT_PLAN_H

#include <stddef.h>
#include <stdint.h>

#define PLAN_VERSION 1
#define PLAN_NONE UINT32_MAX

#define PLAN_SIZE_MAX (1u << 30)
#define PLAN_SLOTS_MAX (1u << 20)
#define PLAN_NESTING_MAX 1024 /* Of inlined calls, and of types. */
#define PLAN_LANES_MAX 64

/* Shared by the unit's functions. */
#define PLAN_UNIT_TABLES(X)                \
	X(STRINGS, char)                   \
	X(POSITIONS, struct plan_position) \
	X(TYPES, struct plan_type)         \
	X(MEMBERS, struct plan_member)     \
	X(GLOBALS, struct plan_variable)   \
	X(FUNCTIONS, struct plan_function)

/* Each function has a run of rows in these, and indexes from its start. */
#define PLAN_FUNCTION_TABLES(X)                                 \
	X(BLOCKS, struct plan_block)                            \
	X(LINES, uint32_t) /* Positions. */                     \
	X(EDGES, struct plan_edge)                              \
	X(SITES, struct plan_site)                              \
	X(FIELDS, struct plan_field)                            \
	X(LOCALS, struct plan_variable)                         \
	X(SYMBOLS, uint32_t) /* Globals; PLAN_NONE for code. */ \
	X(GROUPS, struct plan_group)                            \
	X(LIVES, struct plan_live)                              \
	X(NODES, struct plan_node)                              \
	X(STEPS, struct plan_step)                              \
	X(OPERANDS, struct plan_operand)                        \
	X(ARCS, struct plan_arc)

#define PLAN_TABLE_NAME(name, row) PLAN_##name,
enum plan_table {
	PLAN_UNIT_TABLES(PLAN_TABLE_NAME) PLAN_FUNCTION_TABLES(PLAN_TABLE_NAME)
	    PLAN_TABLE_COUNT
};

#define PLAN_FIRST_FUNCTION_TABLE PLAN_BLOCKS

struct plan_header {
	uint32_t version;
	uint32_t rows[PLAN_TABLE_COUNT];
};

/* A position or a type refers only to earlier ones. */
struct plan_position {
	uint32_t symbol, function, file, directory;
	uint32_t line, column, inlined_at;
};

struct plan_type {
	uint64_t size, stride;
	uint32_t name, element, first_member, member_count;
};

struct plan_member {
	uint64_t offset, size;
	uint32_t name, type;
};

struct plan_variable {
	uint64_t size;
	uint32_t name, type;
};

/* Its first site is that of its entry. */
struct plan_function {
	uint32_t symbol, position;
	uint32_t kinds;	    /* enum mt_trace_kind. */
	uint32_t has_token; /* Whether it makes calls that return to it. */
	uint32_t slot_count;
	uint32_t rows[PLAN_TABLE_COUNT - PLAN_FIRST_FUNCTION_TABLE];
};

struct plan_block {
	uint32_t name, position, first_line, line_count;
};

struct plan_edge {
	uint32_t from, to, label, site;
};

enum plan_site_flag {
	SITE_ATOMIC = 1 << 0,
	SITE_SILENT = 1 << 1,	/* An entry or exit that is not recorded. */
	SITE_SWITCHES = 1 << 2, /* A call that may resume another stack. */
	SITE_THROWS = 1 << 3,	/* A call that starts unwinding. */
	SITE_JUMPS = 1 << 4	/* A call of longjmp() or its kin. */
};

struct plan_site {
	uint32_t kind;	/* enum mt_kind. */
	uint32_t flags; /* enum plan_site_flag. */
	uint32_t position, block, name, text;
	uint32_t edge; /* Of a branch or a jump; where an invoke unwinds to. */
	uint32_t first_field, field_count;
	uint32_t type, type_offset, address_from;
	uint32_t pc; /* The symbol that is its instruction's address. */
};

enum plan_role {
	ROLE_RESULT,
	ROLE_OPERAND,
	ROLE_POINTEE, /* Of the last operand: a flag, then `size` bytes. */
	ROLE_TICKS,
	ROLE_POINTERS, /* One for each lane. */
	ROLE_COUNT
};

/* Data of a site's event, `offset` bytes into the group. Others may share it.
 */
struct plan_field {
	uint32_t role, offset, size;
	uint32_t type; /* A string. */
	uint32_t element_class, element_size;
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
 * A run of steps in a group's tree. The `body_count` steps are taken on every
 * way through it, the first `settled_count` of them before its tag is stored.
 * The `tail_count` after those are taken only with its own exit.
 */
struct plan_node {
	uint32_t parent; /* In the group, and earlier. */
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

/* But for OP_INPUT, `a`, `b` and `c` are operands. Operand 0 is zero. */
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
 * For `counts`: the flow graph, closed by one more block that stands for all
 * else. Arcs with no counter form a spanning tree.
 */
struct plan_arc {
	uint32_t from, to, site, counter;
};

static inline size_t
plan_row_size(enum plan_table table)
{
#define PLAN_ROW_SIZE(name, row) sizeof(row),
	static const uint8_t sizes[] = {PLAN_UNIT_TABLES(PLAN_ROW_SIZE)
		PLAN_FUNCTION_TABLES(PLAN_ROW_SIZE)};

	return sizes[table];
}

/* Turns rows into columns; with the counts exchanged, turns them back. */
static inline void
plan_transpose(uint8_t *to, const uint8_t *from, size_t rows, size_t columns)
{
	for (size_t row = 0; row < rows; row++)
		for (size_t column = 0; column < columns; column++)
			to[column * rows + row] = from[row * columns + column];
}

#endif
