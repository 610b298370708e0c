/* Shows what `check` has found, and what it could not look for. */
#ifndef OUTPUT_FINDINGS_H
#define OUTPUT_FINDINGS_H

#include "analysis/check/check.h"
#include "output/table.h"

/* One line, with no newline: "store of 4 bytes, 0 bytes past the end of ...".
 */
void text_finding(GString *, const struct finding *);

/* What introduces a related event: "allocated by thread 1". */
void text_related(GString *, const struct related *);

/* The whole report of a finding, but for the command that shows it. */
void text_finding_report(GString *, const struct finding *);

/* A row for each finding, for CSV and JSON. */
struct table *findings_table(const GPtrArray *findings);

/* Whether findings_warn() would have nothing to say. */
bool findings_are_whole(const struct check_result *, unsigned problems);

/* Says on stderr which of `problems` the traces could not support, and why. */
void findings_warn(const struct check_result *, unsigned problems);

#endif
