/*
 * libmttrace: reads traces back as events. See mttrace(3).
 *
 * The reader owns all that it returns. Descriptions of the program last until
 * mt_close(), and a batch until the next call of mt_next(). No string is NULL:
 * an unknown one is empty.
 *
 * A later release may add members to the end of a structure, except those that
 * come in arrays or that the caller allocates: mt_event, mt_value, mt_member,
 * mt_declaration, mt_cost, mt_variable, mt_global, mt_block, mt_edge, mt_flow
 * and mt_moment.
 */
#ifndef MTTRACE_H
#define MTTRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What code was built to record: the words of --mt-trace, and `operands`. */
enum mt_trace_kind {
	MT_TRACE_MEM = 1 << 0,
	MT_TRACE_LIBC = 1 << 1,
	MT_TRACE_BRANCH = 1 << 2,
	MT_TRACE_SELECT = 1 << 3,
	MT_TRACE_CALL = 1 << 4,
	MT_TRACE_ALLOC = 1 << 5,
	MT_TRACE_VALUE = 1 << 6,
	MT_TRACE_TIME = 1 << 7,
	MT_TRACE_PC = 1 << 8,
	MT_TRACE_COUNTS = 1 << 9,
	MT_TRACE_OPERANDS = 1 << 10,
	MT_TRACE_SYNC = 1 << 11,
	MT_TRACE_STATE = 1 << 12
};

enum mt_kind {
	MT_LOAD,
	MT_STORE,
	MT_BRANCH,
	MT_ENTER,
	MT_LEAVE,
	MT_ALLOC,
	MT_FREE,
	MT_OP,
	MT_SELECT,
	MT_SIGNAL,
	MT_MARK,
	MT_GAP,
	/* An edge that was the only way on, or led to a landing pad. */
	MT_JUMP,
	/*
	 * A frame joins or leaves the call stack with no entry or exit to
	 * show: at a switch of coroutines, around a gap, or in code built
	 * without `call`.
	 */
	MT_PUSH,
	MT_POP,
	/* A kind of site only: where a call is made. */
	MT_CALL,
	/* Kinds from here on are given only to those who ask for them. */
	MT_EXTERNAL, /* A call into untraced code, at its MT_CALL site. */
	MT_PREFETCH, /* A request to bring an address into the cache. */
	/* A block allocated while nothing was recorded; size 0 if freed. */
	MT_BLOCK,
	MT_SYNC, /* Its code is an enum mt_sync_op. */
	/* The variable or member array that the next access or call is meant
	   for. */
	MT_BOUND,
	/*
	 * At exit, the word at `address` holds the address `size`. The last of
	 * these has address 0, and says that none is missing.
	 */
	MT_REFERENCE,
	/* These three are of `state`: a line begins, a variable gets a place or
	   a value, and the bytes at an address are logged. */
	MT_STATEMENT,
	MT_BINDING,
	MT_CONTENTS,
	/*
	 * In timed code, the recorder begins or ends some work of its own, as
	 * `code` says. `address` is the thread's CPU time so far, and `caller`
	 * the cost of taking one timestamp, in picoseconds.
	 */
	MT_CLOCK,
	MT_REGION, /* Memory that is not allocated, by its site's `family`. */
	MT_KIND_COUNT
};

#define MT_WANT(kind) (1u << (kind))
#define MT_WANT_ACCESSES (MT_WANT(MT_LOAD) | MT_WANT(MT_STORE))
#define MT_WANT_STACK                                               \
	(MT_WANT(MT_ENTER) | MT_WANT(MT_LEAVE) | MT_WANT(MT_PUSH) | \
	    MT_WANT(MT_POP))
/*
 * MT_WANT_ALL, and any mask that has its top bit, asks only for kinds before
 * MT_CALL. MT_WANT_KNOWN asks for all that this version of the header has.
 */
#define MT_WANT_ALL (~0u)
#define MT_WANT_KNOWN (MT_WANT(MT_KIND_COUNT) - 1)
/* With the kinds: mt_event_id() and mt_moment_of() will be used. */
#define MT_WANT_IDS (1u << 30)
/* With the kinds, in mt_seek(): begin with the frames that are already open. */
#define MT_WANT_OPEN_FRAMES (1u << 29)

enum mt_how { MT_RETURN, MT_UNWIND, MT_LONGJMP, MT_NORETURN };

enum mt_clock { MT_RECORDER_BEGINS, MT_RECORDER_ENDS };

enum mt_why {
	MT_GAP_PAUSED,	   /* The program asked for it. */
	MT_GAP_RING,	   /* The ring wrapped. */
	MT_GAP_LIMIT,	   /* The size limit was reached. */
	MT_GAP_UNWRITABLE, /* The recorder could not write. */
	MT_GAP_DAMAGED,	   /* Bytes are missing or make no sense. */
	MT_GAP_MISMATCH	   /* A logged address and a computed one differ. */
};

/*
 * An operation's address is that of its lock or variable, or its thread's
 * pthread_t. It is 0 for a pipe or a socket, a fence, and OpenMP's own state.
 * Those that end in WAIT come before a call that may block.
 */
enum mt_sync_op {
	MT_SYNC_CREATE,
	MT_SYNC_CREATED,
	MT_SYNC_START,
	MT_SYNC_JOIN_WAIT,
	MT_SYNC_JOIN,
	MT_SYNC_RESET, /* A lock or the like is initialised or destroyed. */
	MT_SYNC_LOCK_WAIT,
	MT_SYNC_LOCK,
	MT_SYNC_READ_LOCK_WAIT,
	MT_SYNC_READ_LOCK,
	MT_SYNC_UNLOCK,
	MT_SYNC_WAIT, /* These three are of a condition or a semaphore. */
	MT_SYNC_WAKE,
	MT_SYNC_SIGNAL,
	MT_SYNC_GIVE_UP, /* A wait has timed out. */
	MT_SYNC_ARRIVE,	 /* These two are of a barrier. */
	MT_SYNC_DEPART,
	MT_SYNC_ONCE_WAIT,
	MT_SYNC_ONCE,
	MT_SYNC_RELEASE,
	MT_SYNC_ACQUIRE,
	MT_SYNC_SEND,
	MT_SYNC_RECEIVE,
	MT_SYNC_TEAM_FORK, /* These four are of OpenMP's parallel regions. */
	MT_SYNC_TEAM_START,
	MT_SYNC_TEAM_END,
	MT_SYNC_TEAM_JOIN,
	MT_SYNC_ATOMIC_WRITE, /* The sites of these three have an `order`. */
	MT_SYNC_ATOMIC_READ,
	MT_SYNC_FENCE
};

enum mt_order {
	MT_NOT_ATOMIC,
	MT_RELAXED,
	MT_ACQUIRE,
	MT_RELEASE,
	MT_ACQ_REL,
	MT_SEQ_CST
};

enum mt_flag {
	MT_ATOMIC = 1 << 0,
	MT_UNCERTAIN = 1 << 1, /* The program may have died first. */
	MT_FAULTED = 1 << 2,   /* The access at which it died. */
	MT_HAS_DATA = 1 << 3,  /* Values were recorded. */
	MT_HAS_TIME = 1 << 4,
	MT_HAS_ADDRESS = 1 << 5, /* Of a signal: it was a fault. */
	MT_HAS_LABEL = 1 << 6	 /* Of a kind other than MT_MARK. */
};

/* The program, as described by the compiler. */

struct mt_position {
	const char *function; /* Demangled; the one that it was written in. */
	const char *symbol;
	const char *file;      /* As the compiler was given it. */
	const char *directory; /* What a relative `file` starts from. */
	unsigned line, column;
	const struct mt_position *inlined_at; /* The call, or NULL. */
	const char *checksum; /* The MD5 of `file`, in hexadecimal, if known. */
};

struct mt_member {
	const char *name; /* Empty for a base class or an anonymous member. */
	uint64_t offset, size;
	const struct mt_type *type; /* NULL for a scalar. */
};

/* How a member was declared. In a trace of format 1, it is all zeros and "". */
struct mt_declaration {
	const char *text;   /* Such as "struct node *next", or "" if unknown. */
	uint32_t alignment; /* In bytes. */
	uint32_t bits;	    /* The width of a bit-field, or 0. */
	bool is_implicit;   /* A base class, or a pointer to a virtual table. */
};

/* A structure, union or array. Known for code built with -g; never cyclic. */
struct mt_type {
	const char *name;
	uint64_t size;
	uint64_t stride;	       /* Not 0 for an array. */
	const struct mt_type *element; /* NULL for an array of scalars. */
	const struct mt_member *members;
	size_t member_count;
	/* The rest describe a definition. Each is 0 or "" if it is unknown. */
	const struct mt_declaration *declarations; /* One for each member. */
	const char *keyword; /* "struct", "class" or "union". */
	const char *file;
	unsigned line, alignment;
};

struct mt_variable {
	const char *name;
	uint64_t size;
	const struct mt_type *type; /* NULL if scalar or unknown. */
};

struct mt_block {
	const char *name;			/* Unique in its function. */
	const struct mt_position *position;	/* Of its first line. */
	const struct mt_position *const *lines; /* One for each that it has. */
	size_t line_count;
};

struct mt_edge {
	const struct mt_block *from, *to;
	const char *label; /* "true", "case 1, 2", "unwind" and so on. */
	uint32_t site;
};

/* How many of a block's IR instructions that make code are on one line. */
struct mt_cost {
	const struct mt_block *block;
	const struct mt_position *position;
	uint32_t instructions;
};

/* What a site does with a value. */
enum mt_flow_use {
	MT_FLOW_STORED,
	MT_FLOW_ADDRESS,
	MT_FLOW_CONDITION, /* Of all the edges that leave the site's block. */
	MT_FLOW_ARGUMENT,  /* Number `index`, from 0. */
	MT_FLOW_RESULT,
	MT_FLOW_PHI, /* The site's edge gives it to phi number `index`. */
	/* An address, argument or result is an offset from the pointer. */
	MT_FLOW_BASE,
	MT_FLOW_ARGUMENT_BASE,
	MT_FLOW_RESULT_BASE
};

enum mt_flow_source { MT_FROM_SITE, MT_FROM_ARGUMENT, MT_FROM_PHI };

/* How the value that is used follows from its source. */
enum mt_flow_way {
	MT_COPIED,
	MT_COMPUTED, /* The result depends on the whole source. */
	MT_MASKED,   /* Some bits of the result do not depend on it. */
	MT_POSSIBLE  /* It may not depend on it at all, as in `a | b`. */
};

/*
 * A site uses a value that comes from the latest run of a load or call in the
 * same frame, from an argument, or from a phi. Dependences that are only
 * possible are listed just for code that was built with `state`.
 */
struct mt_flow {
	uint32_t site;
	uint32_t from; /* A site, or the number of an argument or a phi. */
	uint32_t index;
	uint8_t use, source, way;
};

/* A function as compiled, with all that was inlined into it. */
struct mt_function {
	const struct mt_position *position;
	uint32_t index;		       /* Into mt_program.functions. */
	uint32_t site;		       /* Of its MT_ENTER events. */
	unsigned kinds;		       /* enum mt_trace_kind. */
	const struct mt_block *blocks; /* The entry block is first. */
	const struct mt_edge *edges;
	const struct mt_variable *locals;
	size_t block_count, edge_count, local_count;
	const struct mt_cost *costs; /* A trace of format 1 has none. */
	size_t cost_count;
	const struct mt_flow *flows; /* In order of `site`. */
	size_t flow_count;
	/* The linker's name. It differs from the position's in a clone. */
	const char *symbol;
};

/* What the compiler knew about the pointer that a site uses. */
enum mt_provenance {
	/* It is that of a local which no other code can reach. */
	MT_PRIVATE = 1 << 0,
	/* It varies, but has the same base throughout a call. */
	MT_WALKS = 1 << 1,
	/* The access directly follows its MT_BOUND. */
	MT_BOUNDED = 1 << 2,
	/* The bound is an array that has other members after it. */
	MT_MEMBER_BOUND = 1 << 3,
	/* The bound is some array, which may be meant to be overrun. */
	MT_UNSURE_BOUND = 1 << 4,
	/* The bound is empty, and stands for assembly that may write anywhere.
	 */
	MT_NO_BOUND = 1 << 5,
	/* The optimiser may have made this load where the source has none. */
	MT_SPECULATED = 1 << 6,
	/* It stores a string, or a block whose length is not a constant. */
	MT_OPEN_ENDED = 1 << 7
};

/* The codes of MT_BOUND, besides the numbers of a call's arguments from 0. */
enum {
	MT_BOUND_ARGUMENTS = 6,
	MT_BOUND_OF_ACCESS = 6,
	MT_BOUND_OF_ALLOCA,
	/* No bound: the next call, which is through a pointer, is of malloc().
	 */
	MT_BOUND_OF_MALLOC
};

/* What an MT_ALLOC, MT_FREE or MT_REGION site is about. */
enum mt_family {
	MT_NO_FAMILY, /* Also in a trace of format 1. */
	MT_MALLOC,
	MT_NEW,
	MT_NEW_ARRAY,
	MT_MAPPING,
	MT_POOL,     /* From an `allocator` rule, or mtcc_alloc(). */
	MT_DECLARED, /* From a function's attributes, which name no free. */

	/* The rest are regions. The first three are variables, with the site's
	   `name` and `result_type`. */
	MT_ALLOCA, /* Stack that lasts until the function returns. */
	MT_THREAD_LOCAL,
	MT_LIBRARY_DATA,
	MT_USABLE, /* The block here may be used up to `size`. */
	/* The next mapping is of the file in mt_label(); shared if `code`. */
	MT_MAPPED_FILE,
	MT_HANDED, /* The next call is given this pointer. */
	MT_CHILD   /* The process `address` has a copy of all memory. */
};

/* More about a site that allocates, frees or calls. */
enum mt_effect {
	MT_ZEROED = 1 << 0,
	/* A free and then an allocation, which are one successful resize. */
	MT_RESIZES = 1 << 1,
	/* The recorder's malloc() or free() saw it, inside the call. */
	MT_INNER = 1 << 2,
	MT_USED_INSIDE = 1 << 3, /* Untraced code may use the block. */
	MT_KEPT = 1 << 4,	 /* The library never frees it, by design. */
	MT_ARRAY = 1 << 5,	 /* The result is an array of `result_type`. */
	MT_RETURNED = 1 << 6,	 /* The owner returns the result. */
	MT_HANDS_POINTERS = 1 << 7,
	MT_LOGS_POINTERS = 1 << 8 /* MT_HANDED regions list them all. */
};

/* Where a number that a site passes on, such as a block's size, came from. */
struct mt_source {
	/* It was an argument of this many of the innermost inlined calls. */
	uint8_t inlined_calls;
	/* Before that it was this integer parameter, from 1, of the owner. */
	uint8_t parameter;
};

#define MT_SOURCES 4

/* What makes events. Site 0 stands for no place, and has no owner. */
struct mt_site {
	const struct mt_position *position;
	const struct mt_function *owner;
	const struct mt_block *block;
	const struct mt_edge *edge; /* MT_BRANCH and MT_JUMP. */
	enum mt_kind kind;	    /* Never past MT_CALL: see `event_kind`. */
	const char *name; /* The opcode, or the function that is called. */
	const char *text; /* MT_OP: the instruction. MT_CALL: a C++ callee,
			     demangled. */
	/* If known: an access here is `type_offset` bytes into a `type`. */
	const struct mt_type *type;
	uint64_t type_offset;
	/*
	 * The MT_LOAD site in the same function that gave the base pointer of
	 * an access, or of a call: the called pointer, else its first pointer
	 * argument. 0 for an argument, a result of a call, or one of several.
	 */
	uint32_t address_from;
	/* The one of its owner's locals that an access is known to be in. */
	const struct mt_variable *local;
	/* As `kind`, where that has MT_CALL in place of a later kind. */
	enum mt_kind event_kind;
	uint8_t code;	    /* Of its MT_SYNC or MT_BOUND events. */
	uint8_t order;	    /* enum mt_order. */
	uint8_t provenance; /* enum mt_provenance. */
	bool is_step;	/* It stores the old value plus a fixed step: `i++`. */
	uint8_t family; /* enum mt_family. */
	uint16_t effects; /* enum mt_effect. */
	/* Of a call's first integer arguments, or of an allocation's size. */
	struct mt_source sources[MT_SOURCES];
	/* What the result of a call or an allocation is used to point to. */
	const struct mt_type *result_type;
};

/* A cycle of a function's flow graph, with all the blocks that are on it. */
struct mt_loop {
	const struct mt_block *header;	    /* Where each turn begins. */
	const struct mt_loop *parent;	    /* The loop around it, or NULL. */
	const struct mt_position *position; /* Of its keyword. */
	uint32_t index;			    /* Into mt_loops.loops. */
	unsigned depth;			    /* From 1. */
	bool is_described; /* If not, as in format 1, the rest is unknown. */
	bool is_widened;   /* It was unrolled or vectorised. */
	/* Values that turns pass on in registers, less induction variables. */
	unsigned register_count;
	const char *register_names; /* Of those that have one: "sum, node". */
};

struct mt_loops {
	const struct mt_loop *const *loops; /* Each comes after its parent. */
	size_t count;
	/* For each block, the innermost loop that it is in, or NULL. */
	const struct mt_loop *const *by_block;
};

struct mt_global {
	struct mt_variable variable;
	uint64_t address;
};

/* An executable or a library in which traced code ran. */
struct mt_module {
	const char *path;
	const char *build_id; /* In hexadecimal. */
	uint64_t start, end;
	/* Subtract this from a pc to get the address that addr2line takes. */
	uint64_t load_address;
};

/* One process image, which is one trace. */
struct mt_process {
	const char *path;
	const char *command; /* Its arguments, joined by spaces. */
	uint32_t index;	     /* Into mt_program.processes. */
	uint32_t pid, parent_pid;
	uint32_t threads;
	uint64_t bytes;
	uint64_t start_time, end_time;
	int signal;    /* What killed it, if that was seen, or 0. */
	bool complete; /* Reading may yet find damage, and clear this. */
	/* Those that the functions which ran refer to, sorted by address. */
	const struct mt_global *globals;
	size_t global_count;
	/* The main stack is below this; argv and the environment are above. */
	uint64_t stack_start;
	const struct mt_module *const *modules; /* In order of first running. */
	size_t module_count;
	/* The share of the run that MTCC_SAMPLE recorded, or else 1. */
	double sampled;
	/* Traced code that a debugger or code generation called is left out. */
	bool has_skipped_calls;
	/* Whether calls of malloc() and free() by untraced code are events. */
	bool sees_inner_blocks;
	bool is_window;	 /* It is a part of the run that mttrace asked for. */
	uint32_t format; /* The version of the trace's format, from 1. */
};

/*
 * All the traces together. Processes share the description of a translation
 * unit that they have in common. Units in which nothing ran are absent.
 */
struct mt_program {
	const struct mt_process *const *processes; /* In order of starting. */
	const struct mt_function *const *functions;
	const struct mt_site *const *sites;
	size_t process_count, function_count, site_count;
	unsigned kinds; /* Of all functions. */
	bool is_live;	/* mt_add_round() may add, or has added, to all this. */
};

/* Events. Times are nanoseconds of the machine's monotonic clock. */

struct mt_event {
	/*
	 * Accesses, MT_ALLOC, MT_FREE and MT_SIGNAL: the address. MT_ENTER and
	 * MT_PUSH: the frame, for mt_local_address(), or 0. MT_SELECT: the
	 * condition, with a bit for each lane of a vector.
	 */
	uint64_t address;
	union {
		uint64_t size; /* Accesses and MT_ALLOC. */
		uint64_t time; /* With MT_HAS_TIME. */
	};
	uint32_t site;	 /* Into mt_program.sites. */
	uint32_t caller; /* MT_ENTER and MT_PUSH: the MT_CALL site, or 0. */
	uint32_t data;	 /* For the functions below. */
	uint8_t kind;	 /* enum mt_kind. */
	uint8_t flags;	 /* enum mt_flag. */
	uint8_t code;	 /* enum mt_how, enum mt_why, or a signal's number. */
};

/*
 * Consecutive events of one thread. Processes come one after another, and
 * the batches of a process in order of `time`. Signal handlers have a call
 * stack of their own, so frames nest within each `stream`.
 */
struct mt_batch {
	const struct mt_process *process;
	uint32_t thread; /* From 1, in each process. */
	uint32_t stream; /* From 0, in each process. */
	uint64_t time;	 /* No event here is earlier. */
	const struct mt_event *events;
	size_t count;
	/* Its MT_PUSH and MT_POP only build the stack where mt_seek() went. */
	bool is_open_frames;
};

/*
 * A place in the order of the run: just before an event. The order is the same
 * whatever kinds are read. All zeros is the start. Use mt_compare(), because
 * one place may be written in several ways.
 */
struct mt_moment {
	uint64_t id, ticks;
	uint32_t process, stream;
};

#define MT_NAME_SIZE 56

enum mt_class { MT_INTEGER, MT_POINTER, MT_FLOAT, MT_OTHER };

struct mt_value {
	const char *type; /* As LLVM writes it. */
	enum mt_class element_class;
	size_t element_size;  /* Less than `size` in a vector. */
	const uint8_t *bytes; /* Little-endian. */
	size_t size;
};

struct mt_reader;

/* Returns NULL if there is no memory. */
struct mt_reader *mt_open(void);
void mt_close(struct mt_reader *);

/* Why the last call failed: the file, the cause and the remedy. */
const char *mt_error(const struct mt_reader *);

/* Adds a trace, before any reading. */
bool mt_add(struct mt_reader *, const char *path);

/*
 * For mttrace(1), which reads a live trace in rounds while it is written. The
 * first adds the trace, as the reader's first, or gives it its next round. The
 * second drops a round, so that its buffers can be reused. No cursor may be
 * reading. Streams go on from round to round, and the program may gain sites
 * and functions. Only the last round says how the process ended.
 */
bool mt_add_round(
    struct mt_reader *, const char *path, const char *name, bool is_last);
bool mt_release_round(struct mt_reader *);

const struct mt_program *mt_program(const struct mt_reader *);

/*
 * Goes to the start, and chooses the kinds of event to read: the fewer, the
 * faster. A new reader is at the start, and reads all kinds.
 */
void mt_start(struct mt_reader *, unsigned wanted);

/* Returns 1 with a batch that is not empty, 0 at the end, or -1 on error. */
int mt_next(struct mt_reader *, const struct mt_batch **);

/*
 * Adds to counts[site] the number of events at each site, in one thread of
 * each process, or in all if `thread` is 0. This is faster than reading, and
 * also serves code built with `counts`. Call mt_start() before reading again.
 */
bool mt_tally(struct mt_reader *, uint32_t thread, uint64_t *counts);

/* The share of the traces that has been read, from 0 to 1. */
double mt_progress(const struct mt_reader *);

/*
 * Returns another reader of the same traces, with a place of its own, or NULL
 * if there is no memory. Different threads may use different cursors at once.
 * Add all traces first, and close each cursor before the reader.
 */
struct mt_reader *mt_cursor(const struct mt_reader *);

/*
 * As mt_start(), but reads from `from` up to, and not including, `to`. NULL is
 * the start or the end. The events are exactly those that reading from the
 * start would give. A cursor keeps its compiled code while `wanted` is the
 * same, so reuse it. Errors are reported by mt_next().
 */
void mt_seek(struct mt_reader *, unsigned wanted, const struct mt_moment *from,
    const struct mt_moment *to);

/*
 * Lets the reader drop accesses that cannot change an LRU cache, whose set is
 * `address >> line_shift & set_mask`. It may drop a load or store that is not
 * atomic and lies in the line that its set touched last, if no other stream,
 * gap or mark came between. It drops none with MT_WANT_IDS. By the time that
 * mt_next() returns 0, it has added those that it dropped to dropped[site].
 * Call this before mt_start() or mt_seek(). A NULL `dropped` turns it off.
 */
void mt_drop_repeats(struct mt_reader *, unsigned line_shift, uint64_t set_mask,
    uint64_t *dropped);

/*
 * Lets the reader drop the entry and the exit of a frame in which it gives no
 * other event. It drops none with MT_WANT_IDS, or without all of MT_WANT_STACK.
 * Call this before mt_start() or mt_seek().
 */
void mt_drop_empty_frames(struct mt_reader *, bool may_drop);

/* As mt_tally(), between two moments. `counts` code is counted at the end. */
bool mt_tally_between(struct mt_reader *, uint32_t thread,
    const struct mt_moment *from, const struct mt_moment *to, uint64_t *counts);

/*
 * An id stands for one event of a process, and is never 0. Within a stream,
 * later events have greater ids. These two need MT_WANT_IDS.
 */
uint64_t mt_event_id(const struct mt_batch *, const struct mt_event *);
struct mt_moment mt_moment_of(const struct mt_batch *, const struct mt_event *);

/* Writes an event's name, such as "1:17:4021c5", and returns `name`. */
char *mt_event_name(
    const struct mt_process *, uint64_t id, char name[MT_NAME_SIZE]);

/* Returns less than, equal to or more than 0, as strcmp() does. */
int mt_compare(const struct mt_moment *, const struct mt_moment *);

/* The moment after the event at this one, and the one after all events. */
struct mt_moment mt_after(struct mt_moment);
struct mt_moment mt_end(const struct mt_reader *);

/*
 * These find a moment: by an event's name or id, by a share of the logs' length
 * from 0 to 1, or by a time. They return false on error. They use the reader,
 * so call mt_start() or mt_seek() before reading again.
 */
bool mt_find_name(struct mt_reader *, const char *name, struct mt_moment *);
bool mt_find_id(struct mt_reader *, const struct mt_process *, uint64_t id,
    struct mt_moment *);
bool mt_find_share(struct mt_reader *, double share, struct mt_moment *);
bool mt_find_time(struct mt_reader *, const struct mt_process *, uint64_t time,
    struct mt_moment *);

/*
 * Finds a moment that is cheap to seek to, about `bytes` of log after `from`,
 * or before it if `bytes` is negative. An access takes about four bytes. The
 * result differs from `from`, except at the start or the end, and no events of
 * two processes lie between them. It does not disturb reading.
 */
bool mt_find_cut(struct mt_reader *, const struct mt_moment *from,
    int64_t bytes, struct mt_moment *);

/*
 * Copies `count` events of a batch to memory of the caller's, where they last
 * beyond mt_next(). They are those at `indexes`, or the first if that is NULL.
 * The memory must be aligned to 8 and hold mt_copy_size(), a multiple of 8.
 */
const struct mt_batch *mt_copy_batch(void *memory, const struct mt_batch *,
    const uint32_t *indexes, size_t count);
size_t mt_copy_size(const struct mt_batch *, size_t count);

/* What is missing from a trace that is not complete, as a phrase. */
const char *mt_shortfall(const struct mt_process *);

/* What was loaded, stored, returned or computed. False if not recorded. */
bool mt_result(
    const struct mt_batch *, const struct mt_event *, struct mt_value *);

/* The nth argument of MT_ENTER or operand of MT_OP. False past the last. */
bool mt_operand(const struct mt_batch *, const struct mt_event *, size_t n,
    struct mt_value *);

/* What the nth operand of MT_OP points to. False if it was not readable. */
bool mt_pointee(const struct mt_batch *, const struct mt_event *, size_t n,
    struct mt_value *);

/* The label of MT_MARK, or the text that came with another event. */
const char *mt_label(const struct mt_batch *, const struct mt_event *);

/* The address of the instruction that made an access, or 0 if unknown. */
uint64_t mt_pc(const struct mt_batch *, const struct mt_event *);

/* The module that holds an address, or NULL. */
const struct mt_module *mt_module_at(
    const struct mt_process *, uint64_t address);

/* Where the nth local is in the frame of MT_ENTER or MT_PUSH, or 0. */
uint64_t mt_local_address(
    const struct mt_batch *, const struct mt_event *, size_t n);

/*
 * Finds the loops of a function that was built with `branch` or `counts`.
 * Returns NULL if there is no memory. The caller frees the result.
 */
struct mt_loops *mt_find_loops(const struct mt_function *);
void mt_free_loops(struct mt_loops *);

/* The words that mttrace(1) prints. */
const char *mt_kind_name(enum mt_kind);
const char *mt_how_name(enum mt_how);
const char *mt_sync_name(enum mt_sync_op);
const char *mt_order_name(enum mt_order);
const char *mt_why_name(enum mt_why);

#ifdef __cplusplus
}
#endif

#endif
