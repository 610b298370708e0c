/*
 * The values of expressions. One that is in memory is read only when it is
 * needed, and remembers the time that it is about.
 */
#ifndef DEBUG_VALUE_H
#define DEBUG_VALUE_H

#include "debug/symbols/certainty.h"
#include "debug/symbols/symbols.h"
#include "debug/symbols/types.h"

#define VALUE_BYTES_MAX 32

struct value {
	const struct declaration *type;
	/* It can be no better than the pointer that led to it. */
	enum certainty certainty;
	bool is_in_memory;
	uint64_t address, time;
	unsigned bit_offset, bit_count; /* Of a bit-field. */
	const char *literal;		/* The bytes of a string constant. */
	uint8_t bytes[VALUE_BYTES_MAX]; /* Those of any other value. */
};

/* The program at one time, seen from one scope. */
struct target {
	const struct symbols *symbols;
	const struct declaration *scope;
	uint64_t time;
	const GArray *history; /* Of struct value, for $1 and so on; or NULL. */

	/* Finds a variable of the scope's function. */
	struct value (*locate)(struct target *, const struct declaration *);
	/* Gives each byte an enum certainty. */
	void (*read)(struct target *, uint64_t time, uint64_t address,
	    size_t size, uint8_t *bytes, uint8_t *certainties);
	/* Like `read`, but as value_read_string() may stop short; or NULL. */
	size_t (*read_string)(struct target *, uint64_t time, uint64_t address,
	    size_t size, uint8_t *bytes, uint8_t *certainties);
};

/* An integer, a pointer or a floating-point number, once it has been read. */
struct number {
	__int128 integer;
	long double real;
	bool is_real;
	enum certainty certainty;
};

struct value value_at(
    const struct target *, const struct declaration *type, uint64_t address);
struct value value_of_integer(const struct declaration *type, __int128);

/* Converts the number to a scalar type, as a cast does. */
struct value value_of_number(const struct declaration *type, struct number);

struct value value_of_variable(struct target *, const struct declaration *);

/* Reads some of a value's bytes. Returns the certainty of the least certain. */
enum certainty value_read(struct target *, const struct value *,
    uint64_t offset, size_t size, uint8_t *bytes, uint8_t *certainties);

/*
 * Reads up to `size` bytes of a string, and returns how many, which is at least
 * one. It may stop short even if the string goes on.
 */
size_t value_read_string(struct target *, const struct value *, uint64_t offset,
    size_t size, uint8_t *bytes, uint8_t *certainties);

/* Whether value_number() can read a value of this type. */
bool type_is_number(const struct declaration *);
struct number value_number(struct target *, const struct value *);

/* The part of a value that begins `offset` bytes into it. */
struct value value_part(
    const struct value *, const struct declaration *type, uint64_t offset);

/* A member or a base class of a record. */
struct value value_child(
    struct target *, const struct value *, const struct declaration *child);

/* Looks in anonymous members and in base classes too. */
bool value_member(
    struct target *, const struct value *, const char *name, struct value *);

/* What a pointer or a reference leads to. */
struct value value_pointee(struct target *, const struct value *);

#endif
