/*
 * An event's id says where in the log it comes from. From the top, it has the
 * index of a part plus one, the offset of an item (a group or a record) in that
 * part, a phase, and a number within the phase. Events that nobody asked for
 * use up their numbers too, so an id does not depend on the kinds being read.
 */
#ifndef READ_EVENT_ID_H
#define READ_EVENT_ID_H

#include <stdint.h>

#define ID_PHASE_SHIFT 18
#define ID_OFFSET_SHIFT 20
#define ID_PART_SHIFT 41

#define ID_NUMBER_MAX ((UINT64_C(1) << ID_PHASE_SHIFT) - 1)
#define ID_OFFSET_MAX ((UINT64_C(1) << (ID_PART_SHIFT - ID_OFFSET_SHIFT)) - 1)
#define ID_PARTS_MAX ((UINT64_C(1) << (64 - ID_PART_SHIFT)) - 2)

/* The signal that killed the process comes after all of its log. */
#define ID_OF_SIGNAL (UINT64_MAX - 1)

enum id_phase {
	PHASE_ARRIVAL, /* The way out of a dynamic exit, or a missing part. */
	PHASE_OPENING, /* A record's events, and frames that a group opens. */
	PHASE_STEPS,
	PHASE_CLOSING /* Frames that a group closes. */
};

static inline uint64_t
id_of_item(uint64_t part, uint64_t offset)
{
	return (part + 1) << ID_PART_SHIFT | offset << ID_OFFSET_SHIFT;
}

static inline uint64_t
id_of_phase(enum id_phase phase)
{
	return (uint64_t)phase << ID_PHASE_SHIFT;
}

static inline uint64_t
id_part(uint64_t id)
{
	return (id >> ID_PART_SHIFT) - 1;
}

static inline uint64_t
id_offset(uint64_t id)
{
	return id >> ID_OFFSET_SHIFT & ID_OFFSET_MAX;
}

/* The id at which an event's item starts. */
static inline uint64_t
id_item(uint64_t id)
{
	return id >> ID_OFFSET_SHIFT << ID_OFFSET_SHIFT;
}

#endif
