/* The report's page, made of the files of share/report, which are built in. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include <glib.h>

/* Prints it around the JSON that share/report/data.js describes. */
void page_print(const GString *data);

#endif
