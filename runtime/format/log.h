/*
 * The log: what instrumented code and the recorder write to a thread's buffer.
 * See mtt(5). Numbers are little-endian and nothing is aligned.
 *
 * Code writes groups: a tag, then data at places that the plan fixes. The tag
 * is overwritten as the code advances, so it names the furthest node reached
 * in a tree of branches. The recorder writes control records between groups.
 * A buffer starts as zeros and no tag is zero, so its end can be found.
 */
#ifndef FORMAT_LOG_H
#define FORMAT_LOG_H

#include <stdint.h>

enum log_tag {
	TAG_NODE = 1,	 /* Up to TAG_ENTRY: a node of the expected group. */
	TAG_ENTRY = 192, /* Up to TAG_RESTART: a node of an entry group. */
	TAG_RESTART = 248,
	TAG_STAMP,
	TAG_STACK,
	TAG_MARK,
	TAG_GAP,
	TAG_LEAVE,
	TAG_RECORD /* Starts each record that is newer than version 1. */
};

/*
 * An entry group starts with a word that has its function's id above the tag.
 * A named group has its own number there.
 */
#define LOG_NAME_SHIFT 8
#define LOG_NAME_MAX 0xffffffu
#define LOG_NAMED_SIZE 4

/*
 * A token identifies a frame that makes calls: an epoch above a depth. A new
 * buffer or a jump begins a new epoch, so each older frame restarts when it is
 * resumed.
 */
#define TOKEN_DEPTH_BITS 24
#define TOKEN_DEPTH(token) ((uint32_t)(token) & ((1u << TOKEN_DEPTH_BITS) - 1))

/*
 * Where reading can begin afresh. The group's live values follow. Group 0 is
 * the entry group: it has none, and there is no frame yet.
 */
struct __attribute__((packed)) log_restart {
	uint8_t tag;
	uint32_t function, group;
	uint64_t frame;
	uint64_t old_token; /* 0 if the frame has none. */
	uint64_t token;
	uint64_t ticks;
};

struct __attribute__((packed)) log_stamp {
	uint8_t tag;
	uint64_t ticks;
};

/* `count` entry words follow: the frames down to `depth`, outermost first. */
struct __attribute__((packed)) log_stack {
	uint8_t tag;
	uint16_t count;
	uint32_t depth;
};

/* `size` bytes follow: the label and a NUL. */
struct __attribute__((packed)) log_mark {
	uint8_t tag;
	uint16_t size;
};

struct __attribute__((packed)) log_gap {
	uint8_t tag;
	uint8_t why; /* enum mt_why. */
};

/* All of the stream's frames are left: its thread ended, or jumped away. */
struct __attribute__((packed)) log_leave {
	uint8_t tag;
	uint8_t how; /* enum mt_how. */
};

/*
 * A reader skips a record of an unknown type that has this bit. Any other
 * unknown type means that the trace is too new for it.
 */
#define RECORD_OPTIONAL 0x80

enum log_record_type {
	RECORD_EVENT = RECORD_OPTIONAL,
	/*
	 * The address and the value of each MT_REFERENCE. Each is the
	 * difference from the one before in the record, zigzag-coded, in
	 * LEB128.
	 */
	RECORD_REFERENCES,
	RECORD_CONTENTS,
	RECORD_BLOCK,
	RECORD_CLOCKS
};

/* `size` more bytes follow, so a later version may add to a record's end. */
struct __attribute__((packed)) log_record {
	uint8_t tag;
	uint8_t type; /* enum log_record_type. */
	uint16_t size;
};

/*
 * An event that the recorder saw inside a call. Its site is the first of its
 * kind among those that directly follow the call's own site. If there is none,
 * the caller was not built to record it. Outside any call, it has site 0. The
 * rest of the record, if there is any, is a text with its NUL.
 */
struct __attribute__((packed)) log_event {
	struct log_record head;
	uint8_t kind; /* enum mt_kind. */
	uint8_t code, flags;
	uint64_t address, size;
};

/* An MT_BLOCK event, at a site of the function that has this id, if not 0. */
struct __attribute__((packed)) log_block {
	struct log_record head;
	uint32_t function, site, unused;
	uint64_t address, size;
};

/* The bytes follow: all `size` of them, or one that fills the range, or none.
 */
struct __attribute__((packed)) log_contents {
	struct log_record head;
	uint8_t code; /* enum contents_code. */
	uint64_t address, size;
};

#define LOG_CONTENTS_MAX 1000
struct __attribute__((packed)) log_reading {
	uint64_t ticks, cpu_nanoseconds; /* The second is the thread's. */
};

#define LOG_STAMPS_MEASURED 32

/* In a program with timed code, the recorder has done some slow work. */
struct __attribute__((packed)) log_clocks {
	struct log_record head;
	struct log_reading begin, end;
	uint32_t stamps_ticks; /* What LOG_STAMPS_MEASURED timestamps take. */
};

#define LOG_STACK_MAX 256
#define LOG_LABEL_MAX 1024

#endif
