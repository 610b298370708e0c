/*
 * Code that interrupts traced code, as a signal handler does, logs to a stream
 * of its own. Interruptions may nest, and may be left by a jump.
 */
#ifndef RECORD_INTERRUPT_H
#define RECORD_INTERRUPT_H

#include <stdbool.h>
#include <stdint.h>

/*
 * This must be on the stack. If the handler jumps away, later calls overwrite
 * the canary, which shows that the handler has gone.
 */
struct interrupted {
	volatile uint64_t canary;
	struct stream *stream;
	uint8_t *cursor, *saved_end;
	uint64_t token;
	uint32_t *stack;
	uint32_t notices;
};

void interrupt_begin(struct interrupted *);
void interrupt_end(const struct interrupted *);

/* Whether a jump to a frame of this epoch leaves an interruption. */
bool interrupt_was_left(uint64_t epoch);

/* Goes back to that frame's stream. Call it on the slow path. */
void interrupt_leave(uint8_t *cursor, uint64_t epoch);

#endif
