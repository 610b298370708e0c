#include <string.h>

#include "target/target.h"

static const struct target *const targets[] = {&x86_64_target, &aarch64_target};

const struct target *
target_find(const char *triple)
{
	if (!g_str_has_suffix(triple, "-linux-gnu") &&
	    !g_str_has_suffix(triple, "-linux"))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
		size_t length = strlen(targets[i]->architecture);

		if (strncmp(triple, targets[i]->architecture, length) == 0 &&
		    triple[length] == '-')
			return targets[i];
	}
	return NULL;
}
