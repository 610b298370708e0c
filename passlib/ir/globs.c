#include <fnmatch.h>
#include <string.h>

#include <glib.h>

#include "ir/globs.h"

#define GLOB_SIZE_MAX 64

bool
name_is_among(const char *name, const char *globs)
{
	for (size_t length; *globs != '\0';
	    globs += length + (globs[length] == ' ')) {
		char glob[GLOB_SIZE_MAX];
		size_t literal = strcspn(globs, "*?[ ");

		length = strcspn(globs, " ");
		if (strncmp(name, globs, literal) != 0)
			continue;
		g_strlcpy(glob, globs, MIN(length + 1, sizeof(glob)));
		if (fnmatch(glob, name, 0) == 0)
			return true;
	}
	return false;
}
