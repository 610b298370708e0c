/* Names for the bytes of a typed object, such as "node.child[]". */
#ifndef STATE_FIELD_NAMES_H
#define STATE_FIELD_NAMES_H

#include "mttrace.h"

/* What accesses have shown an allocation to hold. It starts as zeros. */
struct layout {
	const struct mt_type *type; /* What lies at its start, if known. */
	bool repeats;		    /* It is an array of them. */
	bool is_mixed;		    /* It holds unrelated types. */
};

/* The bytes that are to be named, and what the code took them for. */
struct field_query {
	uint64_t offset, size;
	const struct mt_site *site;
};

struct fields *fields_new(void);
void fields_free(struct fields *);

/* These return what object_map_field() does. */
const char *field_of_variable(
    struct fields *, const struct mt_variable *, struct field_query);
const char *field_of_site(struct fields *, struct field_query);

/* For an allocation of `size` bytes. Adds to what `layout` knows. */
const char *field_of_allocation(
    struct fields *, struct layout *, uint64_t size, struct field_query);

#endif
