/* The pairs of an object and a field that accesses have been resolved to. */
#ifndef STATE_OBJECT_USES_H
#define STATE_OBJECT_USES_H

#include "state/object_map.h"

struct uses *uses_new(void);
void uses_free(struct uses *);

/* Finds or adds the pair for an access from a site to a field of a range. */
struct object_field *uses_find(struct uses *, const struct range *,
    const char *field, const struct mt_site *);

/* These two are behind the functions of object_map.h with like names. */
const struct object_field *uses_nth(const struct uses *, size_t n);
struct coverage uses_coverage(const struct uses *);

#endif
