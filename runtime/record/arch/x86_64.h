/* What the processor has. Each is asked once: a virtual one answers slowly. */
#ifndef RECORD_CPU_H
#define RECORD_CPU_H

#include <stdbool.h>

bool cpu_has_xsave(void);

/* With BMI1, BMI2 and POPCNT. */
bool cpu_has_avx2(void);

#endif
