/* A libFuzzer target for the framing of the Debug Adapter Protocol. */
#include <stdlib.h>

#include "debug/dap/messages.h"

int
LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	FILE *input = fmemopen((void *)data, size, "r");

	/* Each message or error uses up some input, so reading always ends. */
	for (size_t count = 0; input != NULL; count++) {
		g_autoptr(GError) error = NULL;
		json_object *message = message_read(input, &error);

		if (count > size || (message != NULL && error != NULL))
			abort();
		if (message == NULL && error == NULL)
			g_clear_pointer(&input, fclose);
		json_object_put(message);
	}
	return 0;
}
