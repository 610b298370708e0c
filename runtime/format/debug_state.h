/*
 * What a trace holds for code that was built with `state`. Only mttrace uses
 * this: it shows rows of the format, so it is not part of the installed
 * library. The rows have not been validated.
 */
#ifndef READ_DEBUG_STATE_H
#define READ_DEBUG_STATE_H

#include <mttrace.h>

#include "declarations.h"

/* A translation unit, as one process loaded it. */
struct mt_state_unit {
	const struct plan_declaration *declarations;
	const char *strings; /* The last byte is a NUL. */
	const uint64_t *addresses;
	size_t declaration_count, strings_size, address_count;
};

/* Part of a data segment, as it was when its file first ran traced code. */
struct mt_state_memory {
	uint64_t address, size;
	const uint8_t *bytes; /* NULL if they are all zero. */
	bool is_constant;
};

struct mt_state {
	const struct mt_state_unit *units;
	const struct mt_state_memory *memory;
	size_t unit_count, memory_count;
};

struct mt_state_site {
	const struct plan_declaration *declarations; /* Those of its unit. */
	uint32_t declaration, state; /* As in struct plan_site. */
};

struct mt_state mt_state_of(const struct mt_process *);
struct mt_state_site mt_state_of_site(const struct mt_site *);

/*
 * Returns how many bytes an MT_CONTENTS has: its size, or 1 for a byte that
 * fills the range, or 0. The event's code is an enum contents_code.
 */
size_t mt_state_bytes(
    const struct mt_batch *, const struct mt_event *, const uint8_t **bytes);

/*
 * Lets the reader drop the events at the sites for which `is_counted` is true,
 * and the values of all accesses. By the time that mt_next() returns 0, it has
 * added to counts[site] for each site whose events it dropped. It may also add
 * for other sites, and for events just outside what mt_seek() selected.
 */
void mt_state_count_sites(
    struct mt_reader *, const bool *is_counted, uint64_t *counts);

#endif
