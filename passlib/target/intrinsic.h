/*
 * A row of a table that says which memory some intrinsics touch. Arguments are
 * numbered from 1, so a field that is left out means "none".
 */
#ifndef PASSLIB_INTRINSIC_H
#define PASSLIB_INTRINSIC_H

#include <stdbool.h>
#include <stdint.h>

/* Stands for a call's result, in place of an argument's number. */
enum { INTRINSIC_RESULT = -1 };

enum intrinsic_form {
	FORM_RANGES,	/* Each of `ranges`, and all have the same size. */
	FORM_VA_LISTS,	/* The same, with the size of a va_list. */
	FORM_MASKED,	/* The lanes of a vector that a mask chooses. */
	FORM_PACKED,	/* The same, but they are adjacent in memory. */
	FORM_SCATTERED, /* The same, but each has its own address. */
	FORM_HARMLESS,	/* It touches none of the program's data. */
	FORM_UNKNOWN	/* Its accesses are not recorded, so mtcc warns. */
};

enum range_flag {
	RANGE_WRITTEN = 1 << 0,
	RANGE_ATOMIC = 1 << 1,
	RANGE_IF_TRUE = 1 << 2, /* Only if the call returns true. */
	RANGE_IF_FALSE = 1 << 3,
	RANGE_ALIGNED = 1 << 4 /* The pointer is rounded down to the size. */
};

enum { INTRINSIC_RANGES_MAX = 5 };

struct intrinsic {
	const char *names; /* Globs, separated by spaces. */
	enum intrinsic_form form;
	/* A vector has one range, which says where it is. */
	struct intrinsic_range {
		int8_t pointer;
		uint8_t flags; /* enum range_flag. */
		uint8_t offset;
	} ranges[INTRINSIC_RANGES_MAX];

	/*
	 * A range has `count` elements, or one. An element, or a lane, has so
	 * many `bytes`, or else the size that the type of `value` gives it.
	 */
	int8_t count, value;
	uint16_t bytes;
	int8_t typed_pointer; /* Its `elementtype` gives the size instead. */

	/* The range has so many vectors like `value`, or one lane of each. */
	uint8_t vectors;
	bool is_one_lane;

	/*
	 * With no `mask`, it is the argument that is a vector of i1. The lanes
	 * from `length` on are left out. A scattered lane's address is the
	 * pointer, plus either its `index` times the last argument, or its
	 * number times the `stride`.
	 */
	int8_t mask, length, index, stride;
};

/* clang-format off */
#define READS(pointer) {pointer, 0, 0}
#define WRITES(pointer) {pointer, RANGE_WRITTEN, 0}
#define MODIFIES(pointer) \
	{pointer, RANGE_ATOMIC, 0}, {pointer, RANGE_ATOMIC | RANGE_WRITTEN, 0}
/* clang-format on */

#endif
