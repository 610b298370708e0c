/* Advice on a structure, in words and as a declaration. */
#ifndef OUTPUT_COSTS_LAYOUT_TEXT_H
#define OUTPUT_COSTS_LAYOUT_TEXT_H

#include "analysis/layout/advice.h"

/* "struct entry (hash.c:15): 136 bytes, with 62.1% of the L1 misses". */
void text_structure_heading(
    GString *, const struct layout_advice *, const struct structure_advice *);

/* Lines that say which members are used together, and what to change. */
void text_structure_advice(
    GString *, const struct layout_advice *, const struct structure_advice *);

/* The definition, to paste, with `indent` before each of its lines. */
void text_declaration(GString *, const struct structure *,
    const struct arrangement *, const char *indent);

/* Each of these lists is freed with g_ptr_array_unref(). */

/* Sentences that say why the layout may not be free to change. */
GPtrArray *layout_warnings(const struct candidate *);

/* The names of the members that stay, or of those that are split off. */
GPtrArray *names_in_order(
    const struct structure *, const struct arrangement *, bool are_apart);

GPtrArray *contended_names(const struct candidate *);

/* The few struct visit_kind that account for most visits. */
GPtrArray *commonest_visits(const struct candidate *);
GPtrArray *names_in_visit(const struct candidate *, const struct visit_kind *);

#endif
