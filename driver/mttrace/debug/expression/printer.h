/* What the two halves of print.h share: print.c and print_library.c. */
#ifndef DEBUG_PRINTER_H
#define DEBUG_PRINTER_H

#include "debug/expression/containers.h"
#include "debug/expression/print_style.h"

struct printer {
	GString *out;
	struct target *target;
	struct print_style style;
	unsigned depth;
	size_t end; /* The length of `out` at which to give up. */
};

void write_value(struct printer *, const struct value *);
void write_absence(struct printer *, enum certainty);

/* With `merges`, a run of equal elements is written once, with a count. */
void write_elements(struct printer *, const struct container *, bool merges);

/* Returns false, having written nothing, unless it is a known class of
 * libstdc++. */
bool write_library_class(struct printer *, const struct value *);

#endif
