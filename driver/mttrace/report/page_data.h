/* What the report's page draws, as the JSON that share/report/data.js types. */
#ifndef REPORT_PAGE_DATA_H
#define REPORT_PAGE_DATA_H

#include "report/analyses.h"
#include "report/cards.h"

/* Call it only once, because it finishes the analyses. */
void report_data(GString *, const struct report_analyses *, struct cards *);

#endif
