/* Compiles the stores that make events, their ids and their details. */
#ifndef READ_NATIVE_WRITER_H
#define READ_NATIVE_WRITER_H

#include "native/output.h"

#define EVENT_SIZE ((int32_t)sizeof(struct mt_event))

/* A description is the second half of an event: from its site on. */
#define DESCRIPTION_SIZE \
	(sizeof(struct mt_event) - offsetof(struct mt_event, site))

/* With MT_WANT_IDS, these two hold no slots. */
#define ITEM_ID R11
#define IDS R12

struct writer {
	struct native *native;
	struct section *code;
	int32_t offset;		   /* From OUT to the next event. */
	uint32_t hits;		   /* The path's counter, if it has one. */
	bool has_item_id, has_ids; /* Those registers are set. */
};

#define FIELD(writer, member) \
	at_offset(OUT, (writer)->offset + offsetof(struct mt_event, member))

/* Each of these may change RAX and RCX. */

/* Moves OUT past the events that have been stored. */
void move_out(struct writer *);

/* An offset that fits in a byte makes shorter code. */
void end_event(struct writer *);

void store_constant(struct writer *, struct operand to, uint64_t value);

void store_description(struct writer *, const struct mt_event *);

void store_time(struct writer *, struct operand ticks);

/* Does what batch_keep() does. There is room for a few bytes too many. */
void keep_group(struct section *, uint32_t image, uint32_t size);

/* Puts in RAX an id within the item that GROUP points to. */
void find_id(struct writer *, uint64_t within);

/* Gives the next event the id in RAX. */
void store_id(struct writer *);

/* Whether a step makes an access that needs only its address to be computed. */
bool is_plain_access(const struct instruction *, uint64_t most_bytes);

/*
 * Goes aside on a condition, to call a routine that keeps an access. It gets
 * `model` in RDX, and OUT is `offset` bytes further on during the call.
 */
void keep_access_if(struct native *, enum x86_condition, label routine,
    uint32_t model, int32_t offset);

/*
 * For such a routine: stores at OUT the event that is at offset RDX in the
 * data, with the address in RAX, and moves OUT past it.
 */
void add_modelled_access(struct section *);

#endif
