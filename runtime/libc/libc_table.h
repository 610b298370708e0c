/*
 * The table of library functions: all that mtcc knows of code that it does not
 * trace. A function has one row, which says what memory a call reads and
 * writes, what it allocates and frees, and how it affects control. The pass
 * turns rows into events, and mttrace looks up the callees that events name.
 *
 * A row's ranges are all the program's memory that the function touches, unless
 * it has LIBC_OPAQUE. A function with no row may touch whatever its arguments
 * lead to. The library's own memory, such as a FILE or errno, is not described.
 *
 * Arguments are numbered from 1, so a field that is left out means "none".
 */
#ifndef LIBC_TABLE_H
#define LIBC_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include <mttrace.h>

/* Stands for a call's result, in place of an argument's number. */
enum { LIBC_RESULT = -1 };

enum libc_effect {
	/* It may touch more through its arguments than the ranges say. */
	LIBC_OPAQUE = 1 << 0,
	/* Its ranges count as kind `mem`, since compilers add such calls. */
	LIBC_BUILTIN = 1 << 1,
	/* The last range that it writes is a copy of the last that it reads. */
	LIBC_COPIES = 1 << 2,
	/* What it reads leaves the process. */
	LIBC_OUTPUTS = 1 << 3,
	/* It may wait for another thread or process. */
	LIBC_WAITS = 1 << 4,
	/* What it allocates is the caller's to release, and not its own. */
	LIBC_HANDS_OVER = 1 << 24,

	LIBC_SETS_JUMP = 1 << 5,
	LIBC_JUMPS = 1 << 6,
	LIBC_THROWS = 1 << 7,
	LIBC_SWITCHES_STACK = 1 << 8,
	/* Nothing but its name suggests these effects. */
	LIBC_GUESSED = 1 << 9,

	/* A new process may run traced code. */
	LIBC_SPAWNS = 1 << 10,
	/* That process has a copy of the memory, and its id is the result. */
	LIBC_FORKS = 1 << 11,
	LIBC_EXITS = 1 << 12,
	/* The process ends without running exit handlers or destructors. */
	LIBC_EXITS_AT_ONCE = 1 << 13,
	LIBC_EXECS = 1 << 14,
	LIBC_LOADS_CODE = 1 << 15,
	/* Its first argument is the number of a system call. */
	LIBC_SYSCALL = 1 << 16,
	/* It may end the wait of a thread that reads a pipe or a socket. */
	LIBC_WAKES = 1 << 17
};

/* How the size of a range follows from its `a`, `b` and `unit`. */
enum libc_measure {
	LIBC_NO_RANGE,

	/*
	 * These are known before the call. They are logged then, so that an
	 * overflow is in the trace even if it kills the program.
	 */
	LIBC_GIVEN,	    /* a * b units; with no a, one unless at NULL. */
	LIBC_STRING,	    /* The string a with its NUL, up to b bytes. */
	LIBC_WIDE_STRING,   /* The same, of wchar_t. */
	LIBC_APPENDED,	    /* Likewise, but from the end of the string here. */
	LIBC_COMPARED,	    /* Until arguments 1 and 2 differ, up to b bytes. */
	LIBC_CASE_COMPARED, /* The same, ignoring case. */

	/* These are known after it, and are empty if it failed. */
	LIBC_ON_SUCCESS,     /* As LIBC_GIVEN. */
	LIBC_RETURNED,	     /* The result times a, in units, up to b bytes. */
	LIBC_RETURNED_NUL,   /* One unit more than the result, up to b units. */
	LIBC_STRING_AFTER,   /* The string that is now there. */
	LIBC_STORED_STRING,  /* The result + 1 bytes that the pointer leads to.
			      */
	LIBC_SOCKET_ADDRESS, /* The least that the socklen_t at a has held. */
	LIBC_DIRECTORY_ENTRY,
	LIBC_VECTORS, /* The result's worth of the buffers of a iovecs. */
	LIBC_MESSAGE, /* The same, for the iovecs of a msghdr. */

	/* These are known after it, whatever its result. */
	LIBC_PATH,	  /* A string, unless the call failed with EFAULT. */
	LIBC_GIVEN_AFTER, /* As LIBC_GIVEN. */
	LIBC_FOUND,	  /* Through the result; else b bytes, or the string. */
	LIBC_FOUND_FROM_END, /* From the result, or the start, to b bytes. */
	LIBC_MATCHED,	     /* Through the string a at the result; else all. */
	LIBC_MATCHED_BYTES,  /* Through a bytes at the result; else b bytes. */
	LIBC_COPIED,	     /* From argument 1 to the result; else b bytes. */
	/*
	 * A number and the byte after it. The call stores its end at a, if that
	 * is given. Its base is b, or else `unit`; with neither, it is real.
	 */
	LIBC_NUMBER,
	/* The NUL that ends a token, if written. The position is kept at a. */
	LIBC_TOKEN_END
};

/* Types whose size depends on the processor. As a unit, add LIBC_UNIT_OF. */
enum libc_sized { LIBC_STAT, LIBC_EPOLL_EVENT, LIBC_MUTEX, LIBC_SIZE_COUNT };
enum { LIBC_UNIT_OF = 0xff00 };

struct libc_range {
	bool is_write;
	int8_t pointer;
	enum libc_measure measure;
	int8_t a, b;
	uint16_t unit; /* Bytes; 1 if left out. */
};

/* Where a function leaves the block that it has allocated. */
enum libc_delivery {
	LIBC_NO_BLOCK,
	LIBC_RETURNS,	      /* Or NULL. */
	LIBC_RETURNS_STRING,  /* Or NULL. The block is as long as the string. */
	LIBC_RETURNS_MAPPING, /* Or MAP_FAILED. */
	LIBC_STORES,	      /* Through argument 1, if the result is 0. */
	LIBC_IS_GIVEN,	      /* It is argument 1. */
	/* None is allocated, but argument 1 has the result's worth of bytes. */
	LIBC_MEASURES
};

/* The new block has `size` times `count` bytes, and replaces the `old` one. */
struct libc_block {
	enum mt_family family; /* Only its own family may free it. */
	enum libc_delivery delivery;
	int8_t size, count;
	int8_t old, old_size; /* A mapping may be freed in part. */
	int8_t flags, file;   /* Of a mapping. */
	int8_t name;	      /* The string that names a pool's allocator. */
	bool is_zeroed;
};

/* With no role, a function's effects say whether it sends or receives. */
enum libc_sync_role {
	LIBC_NO_SYNC,
	LIBC_UNRELATED,
	LIBC_CREATES, /* A thread, whose handle it stores in the object. */
	LIBC_JOINS,
	LIBC_RESETS,
	LIBC_LOCKS,
	LIBC_READ_LOCKS,
	LIBC_UNLOCKS,
	LIBC_AWAITS, /* A condition or a semaphore. */
	LIBC_SIGNALS,
	LIBC_MEETS, /* At a barrier. */
	LIBC_RUNS_ONCE,
	LIBC_ACQUIRES,
	LIBC_RELEASES,
	LIBC_EXCHANGES, /* Releases, and then acquires. */
	LIBC_FORKS_TEAM,
	LIBC_SENDS,
	LIBC_RECEIVES
};

enum libc_patience { LIBC_BLOCKS, LIBC_TIMES_OUT, LIBC_TRIES };

/* How a function synchronises threads. */
struct libc_sync {
	enum libc_sync_role role;
	int8_t object;
	int8_t mutex;	/* The one that a condition's wait unlocks. */
	bool has_guard; /* That argument is a std::unique_lock. */
	enum libc_patience patience;
	bool succeeds_with_true; /* Otherwise with 0. */
	uint8_t size;		 /* Of the object, if it is more than a word. */
};

enum { LIBC_RANGES_MAX = 4 };

struct libc_function {
	/* Names and globs, separated by spaces. */
	const char *names;
	/*
	 * The result and the leading arguments, as in "p:pi": p is a pointer, i
	 * an integer and ? anything. A call that differs is of some function of
	 * the program's own, so the ranges and the block do not apply to it.
	 */
	const char *signature;
	struct libc_range ranges[LIBC_RANGES_MAX];
	struct libc_block block;
	struct libc_sync sync;
	unsigned effects; /* enum libc_effect. */
	/* A format, which its arguments or a va_list follow. */
	int8_t prints, scans;
	/* The library's variable that the result points to, unless NULL. */
	struct {
		const char *name;
		uint16_t size; /* 0 for a string. */
		/* It points to a table with this many bytes for a character. */
		uint8_t entry_size;
		bool is_static; /* Otherwise each thread has its own. */
	} variable;
};

/* The parts of the table. Each ends with a row that has no names. */
extern const struct libc_function libc_allocators[], libc_strings[],
    libc_stdio[], libc_system[], libc_sync[], libc_control[];

/* All of those, then NULL. */
extern const struct libc_function *const libc_parts[];

/*
 * The row of a function, or NULL. glibc's variants share their function's row
 * unless they have their own: __isoc99_X, __isoc23_X and __X_chk. Rows list
 * names such as X64 and X_unlocked in full, since programs use those forms too.
 */
const struct libc_function *libc_find(const char *name);

/* The effects in a function's row; LIBC_OPAQUE if it has none. */
unsigned libc_effects(const char *name);

#endif
