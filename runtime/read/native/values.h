/* Compiles the steps that compute, and keeps slots in registers. */
#ifndef READ_NATIVE_VALUES_H
#define READ_NATIVE_VALUES_H

#include "native/output.h"

#define HELD_MAX 5

/* The registers from R8 on, while one path is compiled. */
struct values {
	struct section *section;
	const struct instruction *now, *end;
	const uint8_t *uses; /* enum slot_use, by slot. */
	unsigned count;	     /* Of the registers that it may use. */
	struct held {
		uint32_t slot; /* SLOT_ZERO if the register is free. */
		bool is_unsaved;
	} held[HELD_MAX];
};

bool is_computation(const struct instruction *);

/* Compiles `now`, which is a computation. */
void values_compute(struct values *);

/* Puts the value of a term in a scratch register. */
void values_load(struct values *, enum x86_register, struct term);

/* Returns a register with a term's value: a slot's own, or else `spare`. */
enum x86_register values_find(
    struct values *, enum x86_register spare, struct term);

#endif
