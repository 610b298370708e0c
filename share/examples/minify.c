/*
 * Prints its argument, a JSON text, with no spaces. It uses cJSON, in which
 * guide-find-a-bug.md plants a bug and then finds it.
 */
#include <stdio.h>

#include <cjson/cJSON.h>

int
main(int argc, char **argv)
{
	cJSON *document = cJSON_Parse(argc > 1 ? argv[1] : "");
	char *text = cJSON_PrintUnformatted(document);

	if (text == NULL)
		return 1;
	puts(text);
	cJSON_free(text);
	cJSON_Delete(document);
	return 0;
}
