/* Runs the analyses that look for faults and for waste, and makes their cards.
 */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "report/analyses.h"
#include "report/cards.h"

/* The page shows only the first few findings of each analysis. */
#define MAX_CARDS 5

/* Unless `is_thorough`, the slow analyses are left out on a long run. */
struct cards *findings_run(const struct report_analyses *, bool is_thorough);

/* Each of these reads the session again, and adds cards. */
typedef void finder(struct cards *, const struct report_analyses *);

finder find_crashes;		   /* faults.c */
finder find_sharing, find_layouts; /* slowdowns.c */

#endif
