/* Says on stderr how to get better names for data than a trace allows. */
#ifndef OUTPUT_ADVICE_H
#define OUTPUT_ADVICE_H

#include "mttrace.h"

/* If the program was built without the kinds that tell objects apart. */
void advise_on_objects(const struct mt_program *);

/* If it describes no structures at all. */
void advise_on_fields(const struct mt_program *);

#endif
