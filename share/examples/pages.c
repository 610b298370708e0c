/*
 * A client of libmttrace: lists the loads and stores that most often jump to
 * another page, which is what a TLB suffers from.
 *
 *	cc -o pages pages.c $(pkg-config --cflags --libs mttrace)
 *	./pages TRACE...
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <mttrace.h>

#define PAGE 4096
#define ROWS 10

struct usage {
	const struct mt_site *site;
	uint64_t accesses, jumps, last_page;
};

static void
add_batch(struct usage *by_site, const struct mt_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct mt_event *access = &batch->events[i];
		struct usage *usage = &by_site[access->site];
		uint64_t page = access->address / PAGE;

		if (usage->accesses++ != 0 && page != usage->last_page)
			usage->jumps++;
		usage->last_page = page;
	}
}

static int
most_jumps_first(const void *first, const void *second)
{
	const struct usage *a = first, *b = second;

	return (a->jumps < b->jumps) - (a->jumps > b->jumps);
}

static void
print_worst(struct usage *by_site, const struct mt_program *program)
{
	size_t count = program->site_count;

	for (size_t i = 0; i < count; i++)
		by_site[i].site = program->sites[i];
	qsort(by_site, count, sizeof(*by_site), most_jumps_first);
	for (size_t i = 0; i < count && i < ROWS && by_site[i].jumps != 0;
	    i++) {
		const struct usage *usage = &by_site[i];
		const struct mt_position *at = usage->site->position;

		printf("%s:%u: %" PRIu64 " of %" PRIu64 " %ss change page\n",
		    at->file, at->line, usage->jumps, usage->accesses,
		    mt_kind_name(usage->site->kind));
	}
}

int
main(int argc, char **argv)
{
	struct mt_reader *reader = mt_open();
	const struct mt_batch *batch;
	struct usage *by_site;
	int result;

	if (argc < 2)
		errx(2, "name one or more traces");
	if (reader == NULL)
		err(2, NULL);
	for (int i = 1; i < argc; i++)
		if (!mt_add(reader, argv[i]))
			errx(2, "%s", mt_error(reader));
	by_site = calloc(mt_program(reader)->site_count, sizeof(*by_site));
	if (by_site == NULL)
		err(2, NULL);

	mt_start(reader, MT_WANT_ACCESSES);
	while ((result = mt_next(reader, &batch)) == 1)
		add_batch(by_site, batch);
	if (result == -1)
		errx(2, "%s", mt_error(reader));

	print_worst(by_site, mt_program(reader));
	free(by_site);
	mt_close(reader);
	return 0;
}
