/* Counts the stores in a trace with an installed libmttrace. */
#include <stdio.h>

#include <mttrace.h>

int
main(int argc, char **argv)
{
	struct mt_reader *reader = mt_open();
	const struct mt_batch *batch;
	size_t stores = 0;

	if (argc != 2 || !mt_add(reader, argv[1]))
		return 1;
	while (mt_next(reader, &batch) == 1) {
		for (size_t i = 0; i < batch->count; i++)
			stores += batch->events[i].kind == MT_STORE;
	}
	printf("%zu\n", stores);
	mt_close(reader);
	return 0;
}
