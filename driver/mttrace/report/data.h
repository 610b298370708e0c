/* What the report's page draws, as the JSON that share/report/data.js types. */
#ifndef REPORT_DATA_H
#define REPORT_DATA_H

#include "model/survey.h"

/* Call it once for a survey. */
void report_data(GString *, const struct survey *);

#endif
