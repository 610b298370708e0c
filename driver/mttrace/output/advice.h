/* Says on stderr how to get better names for data than a trace allows. */
#ifndef OUTPUT_ADVICE_H
#define OUTPUT_ADVICE_H

#include "state/object_map.h"

/* If the program was built without the kinds that tell objects apart. */
void advise_on_objects(const struct mt_program *);

/* If untraced code may have allocated without the recorder seeing it. */
void advise_on_inner_blocks(const struct mt_program *);

/* If many `things` ("accesses") had no object, or were to an unnamed pool. */
void advise_on_coverage(
    const struct mt_program *, const struct object_map *, const char *things);

/* If it describes no structures at all. */
void advise_on_fields(const struct mt_program *);

/* Whether the trace describes any structure or array, as -g makes it do. */
bool program_has_types(const struct mt_program *);

#endif
