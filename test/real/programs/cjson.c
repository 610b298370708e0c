/* A workload for cJSON: prints a document and parses it, so many times. */
#include <stdio.h>
#include <stdlib.h>

#include <cjson/cJSON.h>

enum { RECORDS = 2000 };

static cJSON *
make_document(void)
{
	cJSON *records = cJSON_CreateArray();

	for (int n = 0; n < RECORDS; n++) {
		cJSON *record = cJSON_CreateObject();
		int scores[] = {n % 7, n % 11, n % 13};
		char name[32];

		snprintf(name, sizeof name, "record \"%d\"", n);
		cJSON_AddStringToObject(record, "name", name);
		cJSON_AddNumberToObject(record, "weight", n / 8.0);
		cJSON_AddBoolToObject(record, "even", n % 2 == 0);
		cJSON_AddItemToObject(
		    record, "scores", cJSON_CreateIntArray(scores, 3));
		cJSON_AddItemToArray(records, record);
	}
	return records;
}

int
main(int argc, char **argv)
{
	cJSON *document = make_document();
	int same = 0;

	for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
		char *text = cJSON_Print(document);
		cJSON *copy = cJSON_Parse(text);

		same += cJSON_Compare(document, copy, 1);
		cJSON_Delete(copy);
		cJSON_free(text);
	}
	cJSON_Delete(document);
	printf("%d copies are the same\n", same);
	return 0;
}
