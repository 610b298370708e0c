/* Packs seeded logs of many shapes, and unpacks them whole and damaged. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "codec/pack.h"
#include "codec/pack_prefix.h"
#include "codec/unpack.h"
#include "codec/unpack_rows.h"

enum { ROUNDS = 120, DAMAGES = 8 };

static uint64_t seed = 1;
static uint8_t input[PACK_LOG_MAX], coded[PACK_BODY_MAX];

static uint32_t
below(uint32_t limit)
{
	seed = seed * 6364136223846793005 + 1442695040888963407;
	return (seed >> 33) % limit;
}

/* Copies with changes, drawn from an alphabet that may be very uneven. */
static void
invent(uint8_t *log, uint32_t size)
{
	uint32_t values = 1 + below(256), skew = below(4),
		 reach = 1 + below(1 << below(18));
	uint32_t rarity = 1 << below(12), distance = 1;

	for (uint32_t at = 0; at < size; at++) {
		if (below(200) == 0)
			distance = 1 + below(reach);
		if (at >= distance && below(rarity) != 0) {
			log[at] = log[at - distance];
			continue;
		}
		log[at] = below(values);
		for (uint32_t i = 0; i < skew; i++)
			log[at] = below(log[at] + 1);
	}
}

/* Each array is of just its size, for the sanitizer to guard. */
static bool
unpacks_to(
    const struct packed *packed, const uint8_t *expected, bool is_damaged)
{
	struct chunk chunk = packed->chunk;

	if (is_damaged && below(4) == 0)
		*(below(2) ? &chunk.size : &chunk.log_size) =
		    1 + below(chunk.size);
	uint8_t *body = memcpy(malloc(chunk.size), packed->body, chunk.size);
	uint8_t *log = malloc(chunk.log_size);
	uint8_t *scratch = malloc(UNPACK_SCRATCH_SIZE(chunk.log_size));

	if (is_damaged)
		body[below(1 + below(1 + below(chunk.size)))] ^= 1 << below(8);
	bool agrees = chunk_unpack(&chunk, body, log, scratch) &&
	    memcmp(log, expected, chunk.log_size) == 0;

	memset(log, 0, chunk.log_size);
	if (chunk.codec == CODEC_ROWS)
		agrees &= rows_unpack_portable(&chunk, body, log, scratch) &&
		    memcmp(log, expected, chunk.log_size) == 0;

	free(body);
	free(log);
	free(scratch);
	return agrees;
}

static bool
has_vectors(void)
{
#ifdef __x86_64__
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
	return false;
#endif
}

static void
check_round_trips(void)
{
	static struct packer packer;
	static struct packed packed;
	uint64_t before = 0, after = 0;

	for (int round = 0; round < ROUNDS; round++) {
		uint32_t room = PACK_LOG_MAX >> below(round % 2 ? 5 : 11);
		uint32_t size = room - (round % 8 ? below(64) : 0);
		struct chunk *live = calloc(1, sizeof(*live) + room);
		uint8_t *log = (uint8_t *)(live + 1);

		live->size = room;
		invent(log, size);
		chunk_pack(&packer, &packed, live, size,
		    has_vectors() && round % 4 != 1);
		if (packed.chunk.size > size ||
		    !unpacks_to(&packed, log, false))
			errx(1, "a log of %u bytes grew, or came back changed",
			    size);
		for (int i = 0; i < DAMAGES; i++)
			unpacks_to(&packed, log, true);
		before += size;
		after += packed.chunk.size;
		free(live);
	}
	if (after > before / 2)
		errx(1, "the logs were hardly compressed");
}

/* Rows in a random order each start a run, so the log has the most of them. */
static void
check_shortest_runs(void)
{
	static struct packer packer;
	static struct packed packed;
	struct chunk *live = calloc(1, sizeof(*live) + PACK_LOG_MAX);
	uint8_t *log = (uint8_t *)(live + 1);

	for (uint32_t at = 0; at < PACK_LOG_MAX; at++)
		input[at] = 1 + below(255);
	for (uint32_t at = 0; at < PACK_LOG_MAX; at += ROW_SIZE)
		memcpy(log + at, input + below(64) * ROW_SIZE, ROW_SIZE);
	chunk_pack(&packer, &packed, live, PACK_LOG_MAX, has_vectors());
	if (packed.chunk.size > PACK_LOG_MAX / 4 ||
	    !unpacks_to(&packed, log, false))
		errx(1, "shuffled rows were not found, or came back changed");
	free(live);
}

static uint32_t
packed_size(void)
{
	return prefix_pack(coded, &(struct code){0}, input, PACK_LOG_MAX) -
	    coded - sizeof(struct part_header);
}

/* Spoils every stretch that the sample does not see, found by trying each. */
static void
check_misleading_sample(void)
{
	uint8_t *lengths = coded + sizeof(struct part_header);
	uint8_t for_zeros[CODE_LENGTHS_SIZE];
	enum { STRETCH = 1024 };

	memset(input, 0, sizeof(input));
	if (packed_size() > PACK_LOG_MAX / 4)
		errx(1, "zeros were not coded");
	memcpy(for_zeros, lengths, sizeof(for_zeros));
	for (uint32_t at = 0; at < PACK_LOG_MAX; at += STRETCH) {
		memset(input + at, 255, STRETCH);
		uint32_t size = packed_size();

		if (size > PACK_LOG_MAX)
			errx(1, "a part grew to %u bytes", size);
		if (size == PACK_LOG_MAX)
			return;
		if (memcmp(for_zeros, lengths, sizeof(for_zeros)) != 0)
			memset(input + at, 0, STRETCH);
	}
	errx(1, "the sample was never misled");
}

int
main(void)
{
	check_round_trips();
	check_shortest_runs();
	check_misleading_sample();
}
