/*
 * usage: changing TRACE COMMAND
 *
 * Counts a trace's events a slice at a time, which leaves checkpoints behind.
 * It then runs a shell command that changes the file, counts again with a new
 * cursor, and prints what the library made of that.
 */
#include <err.h>
#include <mttrace.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t
count_events(const struct mt_reader *reader)
{
	struct mt_reader *cursor = mt_cursor(reader);
	struct mt_moment from = {0}, to, end = mt_end(reader);
	const struct mt_batch *batch;
	uint64_t count = 0;
	int result = 0;

	for (; result == 0 && mt_compare(&from, &end) < 0; from = to) {
		result = mt_find_cut(cursor, &from, 1, &to) ? 1 : -1;
		mt_seek(cursor, MT_WANT_STACK | MT_WANT(MT_STORE), &from, &to);
		while (result == 1 && (result = mt_next(cursor, &batch)) == 1)
			count += batch->count;
	}
	if (result != 0) {
		puts(mt_error(cursor));
		exit(0);
	}
	mt_close(cursor);
	return count;
}

int
main(int argc, char **argv)
{
	struct mt_reader *reader = mt_open();
	uint64_t before, after;

	if (argc != 3 || !mt_add(reader, argv[1]))
		errx(2, "%s", mt_error(reader));
	before = count_events(reader);
	if (system(argv[2]) != 0)
		return 2;
	after = count_events(reader);
	printf("%s events: %s\n", after < before ? "fewer" : "no fewer",
	    mt_shortfall(mt_program(reader)->processes[0]));
	mt_close(reader);
	return 0;
}
