/*
 * What instrumented code and the recorder expect of each other.
 *
 * Released objects must keep working, so this is only ever added to. Each unit
 * refers to the symbol of the version that it was compiled for, and a runtime
 * defines that of every version it knows. A runtime that is too old is then
 * refused when the program is linked or loaded. Version 1 had no symbol.
 */
#ifndef FORMAT_ABI_H
#define FORMAT_ABI_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ABI_VERSION_SYMBOL __mtcc_runtime_version_2
#define ABI_VERSION_NAME "__mtcc_runtime_version_2"

/* The initial-exec thread-local variable __mtcc_thread. It starts as zeros. */
struct abi_thread {
	uint8_t *cursor; /* Up to date only while no traced code is running. */
	uint8_t *limit;	 /* Any thread may clear it, to force a restart. */
	uint64_t token;	 /* Of the innermost frame that has one. */
	uint32_t *stack; /* Entry words, by depth modulo ABI_STACK_SIZE. */
	uint64_t *counters;
	uint32_t first_word;  /* Lower entry words are not in this trace. */
	uint32_t counter_end; /* Counters from here on are not mapped. */
};

#define ABI_STACK_SIZE 65536

/* Code writes no more than this past the limit, a restart's values included. */
#define ABI_SLACK 8192

/* One for each translation unit. */
struct abi_unit {
	uint32_t id; /* The recorder's; 0 at first. */
	uint32_t plan_size : 31;
	uint32_t records_blocks : 1; /* Whether any of it has `alloc`. */
	const void *plan;
	const void *version; /* &ABI_VERSION_SYMBOL. Version 1 lacks it. */
};

/*
 * One for each function. The addresses of its globals are followed by
 * `local_count` int32_t offsets from the frame, which its entry fills in.
 */
struct abi_function {
	uint32_t word; /* The recorder's: what an entry logs; 0 at first. */
	uint32_t first_counter; /* The recorder's; UINT32_MAX at first. */
	uint32_t index;		/* In the unit's plan. */
	uint32_t counter_count, global_count, local_count;
	struct abi_unit *unit;
	const void *globals[];
};

/* Added to the `index` of a function that records time. */
#define ABI_FUNCTION_IS_TIMED (UINT32_C(1) << 31)

/* A point is a group's number above these flags. */
enum abi_point {
	POINT_HAS_TOKEN = 1, /* `frame` points to it. */
	POINT_JUMPED_TO = 2, /* A landing pad, or a second return. */
	POINT_SHIFT = 2
};

enum abi_notice {
	NOTICE_SPAWN, /* A new process may run traced code next. */
	NOTICE_EXIT,  /* The image may end with no destructors. */
	NOTICE_EXEC
};

/*
 * These four keep every register but %rax and %r11.
 *
 * The first logs a restart and returns where its values go. The second logs
 * the time if there are other threads, and returns the new cursor. The third
 * does so only if the order of the threads' events could depend on it. The
 * fourth maps the function's counters for this thread, and returns them.
 *
 * `past_cursor` is the cursor plus the point. Bare constants would be hoisted
 * out of loops, and take quadratic time to give registers to.
 */
uint8_t *__mtcc_restart(uint8_t *cursor, struct abi_function *,
    uintptr_t past_cursor, uint64_t *frame);
uint8_t *__mtcc_stamp(uint8_t *cursor);
uint8_t *__mtcc_order(uint8_t *cursor);
uint64_t *__mtcc_counters(struct abi_function *);

void __mtcc_notice(enum abi_notice);

/* Code calls this just before exit(), to show which pointers it still holds. */
void __mtcc_exiting(void);

/*
 * The variable __mtcc_switches. Another process may change it at any moment.
 * Code must reach it through the global offset table.
 */
struct abi_switches {
	uint8_t runs_traced; /* Chooses between a standby function's bodies. */
	uint8_t remembers_blocks; /* The two calls below are wanted. */
};

/* A constructor of each standby unit calls this. */
void __mtcc_stand_by(void);

/* One for each place that allocates. */
struct abi_block_site {
	uint32_t id;   /* The recorder's; 0 at first. */
	uint32_t site; /* In the function's plan, plus the flag below. */
	struct abi_function *function;
};

/* The site is in a wrapper, so its caller may claim the block. */
#define ABI_SITE_IN_WRAPPER 0x80000000u

/*
 * These follow an allocation and precede a free, so that a recording which
 * starts later can name the blocks. They ignore a NULL address. `is_logged`
 * says that the caller logs the event too. They then leave the log alone, and
 * may be called inside a group.
 */
void __mtcc_remember(
    const void *, size_t size, struct abi_block_site *, size_t is_logged);
void __mtcc_forget(const void *, size_t is_logged);

/*
 * Plain code keeps no call stack, so a block from a wrapper of malloc() would
 * have the wrapper's name. Instead, a standby build sets `unclaimed` to
 * ABI_NO_BLOCK before each call that may be of a wrapper. If the call returns
 * what `unclaimed` then holds, this gives the block to the call's site.
 */
void __mtcc_claim(const void *, struct abi_block_site *);

#define ABI_NO_BLOCK 1

enum abi_heap_state {
	HEAP_UNWATCHED,
	HEAP_LOGGING,  /* Traced code is in a call whose block it will log. */
	HEAP_RESIZING, /* The same, and it will then log the old one's free. */
	HEAP_FAILED    /* That call has found no memory, and may throw. */
};

/*
 * The initial-exec thread-local variable __mtcc_heap. Allocators call one
 * another, and this is how each block comes to be logged only once.
 */
struct abi_heap {
	uint64_t state;		/* enum abi_heap_state. */
	uint64_t address, size; /* The block that was logged last. */
	uint64_t announced;	/* The key given to __mtcc_pool_call(). */
	uint64_t unclaimed;	/* See __mtcc_claim(). */
};

/*
 * Returns the block that a declared allocator has returned, or NULL if that is
 * one that was logged during the call. A size that is only a guess yields to
 * any such block.
 */
void *__mtcc_measure_block(void *, size_t size, size_t is_guess);

/*
 * These mark the functions that `allocator` and `deallocator` rules match. A
 * caller that marks the call itself says so with the first. The function calls
 * the second on entry, which returns whether the marking is left to it. `key`
 * is a hash of its symbol, which is `name`.
 */
void __mtcc_pool_call(uint64_t key);
size_t __mtcc_pool_enter(uint64_t key);
void *__mtcc_pool_alloc(void *, size_t size, void *old, const char *name);
void __mtcc_pool_free(void *, const char *name);

/*
 * These log what a library call reads or writes, where that may be any number
 * of ranges. They take the call's arguments, after its result if they follow
 * it.
 */
void __mtcc_log_printed(const char *format, ...);
void __mtcc_log_printed_list(const char *format, va_list);
void __mtcc_log_scanned(int result, const char *format, ...);
void __mtcc_log_vectors(
    long result, const void *vectors, size_t count, size_t is_write);
void __mtcc_log_message(long result, const void *message, size_t is_write);

/* Logs MT_MAPPED_FILE, if mmap() is about to map a file or to share memory. */
void __mtcc_log_mapping(int flags, int descriptor);

/* The bytes of a string with its NUL, up to `limit`. 0 for NULL. */
size_t __mtcc_string_size(const char *, size_t limit);

/* As strnlen(), which the program may have replaced. */
size_t __mtcc_string_length(const char *, size_t limit);

/* What `place` points to, or NULL if it is NULL. */
const char *__mtcc_string_at(const char *const *place);

/* How many bytes of each string a comparison reads, up to `limit`. */
size_t __mtcc_compared_size(
    const char *, const char *, size_t limit, size_t ignores_case);

/* The bytes of a wide string with its terminator. 0 for NULL. */
size_t __mtcc_measure_wide(const wchar_t *);

/* The socklen_t that is pointed to. 0 for NULL. */
size_t __mtcc_measure_socklen(const uint32_t *);

/* The bytes of a path that a system call has just been given. */
size_t __mtcc_measure_path(const char *, size_t has_succeeded);

/*
 * The bytes that were read to convert a number. `end` is as strtol() left it,
 * and `base` as strtol() takes it, or ABI_REAL.
 */
#define ABI_REAL 1
size_t __mtcc_measure_number(const char *, const char *const *end, size_t base);

/*
 * The first is told what strtok() is about to be given. The second returns the
 * address of the NUL that was written to end a token, or 0. `position` is where
 * strtok_r() or strsep() keeps its place; for strtok() it is NULL.
 */
size_t __mtcc_measure_tokens(const char *);
size_t __mtcc_measure_token_end(const char *token, const char *const *position);

/* Copies `size` bytes to `to` + 1 and sets to[0], if they can be read. */
void __mtcc_peek(uint8_t *to, const void *from, size_t size);

/*
 * The same, but it may assume that a page which was readable still is. Code
 * calls the second function whenever other code may have run.
 */
void __mtcc_peek_cached(uint8_t *to, const void *from, size_t size);
void __mtcc_peek_afresh(void);

#endif
