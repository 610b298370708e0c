/* Prints each name on standard input whose accesses the pass cannot record. */
#include <stdio.h>
#include <string.h>

#include "access/intrinsics.h"
#include "target/aarch64_intrinsics.h"
#include "target/x86_64_intrinsics.h"

int
main(void)
{
	char name[128];

	while (scanf("%127s", name) == 1) {
		const struct intrinsic *row = intrinsic_find(
		    strstr(name, "aarch64") != NULL ? aarch64_intrinsics :
						      x86_64_intrinsics,
		    name);

		if (row == NULL || row->form == FORM_UNKNOWN)
			printf("%s %s\n", row == NULL ? "missing" : "warned",
			    name);
	}
}
