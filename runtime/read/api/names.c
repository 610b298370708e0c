/*
 * Ids, names and moments of events. A name is "STREAM:PART:OFFSET", as they are
 * numbered in the file, then a letter for the phase and a number. The name of
 * the fatal signal is "signal". In any process but the first, a name starts
 * with the process's number and a slash.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/reader.h"

#define REMEDY "copy one from the `event` of a row of this trace"

struct search {
	struct mt_reader *reader;
	const char *name;
	struct mt_moment moment;
};

uint64_t
mt_event_id(const struct mt_batch *about, const struct mt_event *event)
{
	const struct batch *batch = (const struct batch *)about;

	if ((batch->wanted & MT_WANT_IDS) == 0)
		return 0;
	return batch->ids.items[event - batch->events.items];
}

struct mt_moment
mt_moment_of(const struct mt_batch *batch, const struct mt_event *event)
{
	uint64_t id = mt_event_id(batch, event);

	if (id == ID_OF_SIGNAL)
		return moment_of_signal(batch->process->index);
	return (struct mt_moment){.id = id,
	    .ticks = ((const struct batch *)batch)->ticks,
	    .process = batch->process->index,
	    .stream = batch->stream};
}

struct mt_moment
mt_after(struct mt_moment moment)
{
	moment.id += moment.id != 0 && moment.id != UINT64_MAX;
	return moment;
}

struct mt_moment
mt_end(const struct mt_reader *reader)
{
	return (struct mt_moment){.process = reader->set->processes.count};
}

/* The eight decimal digits of a number, each in a byte, the highest first. */
static inline uint64_t
spread_digits(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t high = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
	uint64_t pairs = high | (fours - high * 100) << 16;
	uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000f000f000f000f);

	return tens | (pairs - tens * 10) << 8;
}

/*
 * A dump names every event, so this has no loop to mispredict. It may write up
 * to seven NULs beyond the number.
 */
static inline char *
put_number(char *at, uint32_t number, char after)
{
	if (number < 10) {
		at[0] = (char)('0' + number);
		at[1] = after;
		return at + 2;
	}
	if (number >= 100000000)
		return at + sprintf(at, "%" PRIu32 "%c", number, after);
	uint64_t digits = spread_digits(number);
	unsigned zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;

	digits = (digits | UINT64_C(0x3030303030303030)) >> 8 * zeros;
	memcpy(at, &digits, sizeof(digits));
	at[8 - zeros] = after;
	return at + 9 - zeros;
}

char *
mt_event_name(
    const struct mt_process *process, uint64_t id, char name[MT_NAME_SIZE])
{
	const struct trace *trace = (const struct trace *)process;
	const struct chunk *chunk;
	char *at = name;

	if (process->index != 0)
		at = put_number(at, process->index + 1, '/');
	if (id_part(id) >= trace->log.count) {
		snprintf(at, name + MT_NAME_SIZE - at, "%s",
		    id == ID_OF_SIGNAL ? "signal" : "none");
		return name;
	}
	chunk = &trace->log.items[id_part(id)].chunk;
	at = put_number(at, chunk->id, ':');
	at = put_number(at, chunk->sequence, ':');
	at = put_number(at, id_offset(id),
	    (char)('a' + ((id - id_item(id)) >> ID_PHASE_SHIFT)));
	put_number(at, id & ID_NUMBER_MAX, '\0');
	return name;
}

/* Takes a number of up to ten digits. */
static bool
take_number(const char **text, uint64_t *number)
{
	size_t length = strspn(*text, "0123456789");

	*number = strtoull(*text, NULL, 10);
	*text += length;
	return length != 0 && length <= 10;
}

static bool
take_character(const char **text, char character)
{
	if (**text != character)
		return false;
	++*text;
	return true;
}

static bool
take_phase(const char **text, enum id_phase *phase)
{
	if (**text < 'a' || **text > 'a' + PHASE_CLOSING)
		return false;
	*phase = *(*text)++ - 'a';
	return true;
}

/* Returns 0 if the trace has no such part. */
static uint64_t
parse_id(const struct trace *trace, const char *text, const char *name)
{
	uint64_t stream, sequence, offset, number;
	enum id_phase phase;

	if (strcmp(text, "signal") == 0)
		return ID_OF_SIGNAL;
	if (!take_number(&text, &stream) || !take_character(&text, ':') ||
	    !take_number(&text, &sequence) || !take_character(&text, ':') ||
	    !take_number(&text, &offset) || !take_phase(&text, &phase) ||
	    !take_number(&text, &number) || *text != '\0')
		fail(
		    "'%.80s' is not an event's name, such as 1:17:4021c5; " REMEDY,
		    name);
	if (offset > ID_OFFSET_MAX || number > ID_NUMBER_MAX)
		return 0;
	for (size_t i = 0; i < trace->log.count; i++)
		if (trace->log.items[i].chunk.id == stream &&
		    trace->log.items[i].chunk.sequence == sequence)
			return id_of_item(i, offset) + id_of_phase(phase) +
			    number;
	return 0;
}

/* An id does not say when its event was, so its stream is read up to it. */
static bool
place_id(struct mt_reader *reader, struct mt_moment *moment)
{
	const struct trace *trace = trace_at(reader, moment->process);
	const struct stream_parts *streams = trace->streams.items;
	size_t part = id_part(moment->id);
	struct mt_moment after;

	if (moment->id == ID_OF_SIGNAL) {
		*moment = moment_of_signal(moment->process);
		return trace->about.signal != 0;
	}
	while (moment->stream < trace->streams.count &&
	    streams[moment->stream].end <= part)
		moment->stream++;
	if (moment->stream == trace->streams.count)
		return false;
	for (int pass = 0; pass < 2; pass++) {
		after = mt_after(*moment);
		mt_seek(reader, MT_WANT_KNOWN | MT_WANT_IDS, moment, &after);
		if (reader_find_batch(reader)) {
			moment->ticks = reader->batch.ticks;
			return true;
		}
		/* Its frames may depend on what other streams did before. */
		moment->ticks =
		    reader->merge.streams.items[moment->stream].time;
	}
	return false;
}

static void
find_id(void *argument)
{
	struct search *search = argument;
	const struct trace *trace =
	    trace_at(search->reader, search->moment.process);

	if (search->moment.id == 0 ||
	    !place_id(search->reader, &search->moment))
		fail("%s: no event is named '%.80s'; " REMEDY,
		    trace->about.path, search->name);
}

static void
find_name(void *argument)
{
	struct search *search = argument;
	const char *text = search->name;
	uint64_t process;

	if (!take_number(&text, &process) || !take_character(&text, '/')) {
		text = search->name;
		process = 1;
	}
	if (process - 1 >= search->reader->set->processes.count)
		fail(
		    "the event '%.80s' is in a process that is not among these "
		    "traces; name the same traces as when it was printed",
		    search->name);
	search->moment.process = process - 1;
	search->moment.id =
	    parse_id(trace_at(search->reader, process - 1), text, search->name);
	find_id(search);
}

bool
mt_find_name(
    struct mt_reader *reader, const char *name, struct mt_moment *moment)
{
	struct search search = {.reader = reader, .name = name};
	bool is_found = reader_attempt(reader, find_name, &search);

	*moment = search.moment;
	return is_found;
}

bool
mt_find_id(struct mt_reader *reader, const struct mt_process *process,
    uint64_t id, struct mt_moment *moment)
{
	char name[MT_NAME_SIZE];
	struct search search = {reader, mt_event_name(process, id, name),
	    {.id = id, .process = process->index}};
	bool is_found = reader_attempt(reader, find_id, &search);

	*moment = search.moment;
	return is_found;
}
