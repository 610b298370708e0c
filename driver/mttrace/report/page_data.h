/* What the report's page draws, as the JSON that share/report/data.js types. */
#ifndef REPORT_PAGE_DATA_H
#define REPORT_PAGE_DATA_H

#include "report/analyses.h"

/* Call it once for a analyses. */
void report_data(GString *, const struct report_analyses *);

#endif
