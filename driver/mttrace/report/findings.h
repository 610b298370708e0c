/* Looks for faults and for waste, and makes a card of each finding. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "report/analyses.h"
#include "report/cards.h"

/* The page shows only the first few findings of each analysis. */
#define MAX_CARDS 5

struct cards *findings_run(const struct report_analyses *);

/* Each of these adds cards, and may read the session again. */
typedef void finder(struct cards *, const struct report_analyses *);

finder find_crashes, find_errors;	       /* faults.c */
finder find_sharing, find_waits, find_layouts; /* slowdowns.c */
finder find_heap_use;			       /* heap_use.c */

#endif
