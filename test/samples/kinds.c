/*
 * usage: kinds TRACE
 *
 * Prints a line for each kind of event in a trace, with the number of events
 * and a hash of their names, members and source lines.
 */
#include <err.h>
#include <inttypes.h>
#include <mttrace.h>
#include <stdio.h>

static uint64_t
mix(uint64_t hash, uint64_t value)
{
	return ((hash << 5 | hash >> 59) ^ value) * 0x9e3779b97f4a7c15;
}

static uint64_t
mix_event(uint64_t hash, const struct mt_batch *batch,
    const struct mt_event *event, const struct mt_site *site)
{
	char name[MT_NAME_SIZE];

	mt_event_name(batch->process, mt_event_id(batch, event), name);
	for (const char *c = name; *c != '\0'; c++)
		hash = mix(hash, *c);
	hash = mix(mix(mix(hash, event->address), event->size), event->code);
	return mix(mix(hash, site->position->line), site->family);
}

int
main(int argc, char **argv)
{
	uint64_t counts[MT_KIND_COUNT] = {0}, hashes[MT_KIND_COUNT] = {0};
	struct mt_reader *reader = mt_open();
	const struct mt_batch *batch;

	if (argc != 2 || !mt_add(reader, argv[1]))
		errx(2, "%s", mt_error(reader));
	mt_start(reader, MT_WANT_KNOWN | MT_WANT_IDS);
	while (mt_next(reader, &batch) == 1)
		for (size_t i = 0; i < batch->count; i++) {
			const struct mt_event *event = &batch->events[i];

			counts[event->kind]++;
			hashes[event->kind] =
			    mix_event(hashes[event->kind], batch, event,
				mt_program(reader)->sites[event->site]);
		}
	for (int kind = 0; kind < MT_KIND_COUNT; kind++)
		if (counts[kind] != 0)
			printf("%s %" PRIu64 " %016" PRIx64 "\n",
			    mt_kind_name(kind), counts[kind], hashes[kind]);
	mt_close(reader);
	return 0;
}
