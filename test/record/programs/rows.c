/* Packs seeded logs of many kinds, and checks that each unpacks to itself. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "pack_prefix.h"
#include "pack_rows.h"
#include "unpack.h"

enum { ROUNDS = 100 };

static uint8_t input[PATCHES_LOG_MAX + PATCHES_OVERREAD];
static uint8_t body[PATCHES_BODY_MAX], output[PATCHES_LOG_MAX];
static uint8_t scratch[UNPACK_SCRATCH_SIZE(PATCHES_LOG_MAX)];
static struct patcher patcher;

/* Stretches of noise, each with its own range, that repeat more or less. */
static void
make_log(uint32_t size)
{
	for (uint32_t at = 0; at < size;) {
		uint32_t end = at + 1 + random() % size;
		long range = 1 << random() % 9, period = 1 + random() % 100;
		long changes = 1 << random() % 6;

		for (; at < end && at < size; at++)
			input[at] = at < period || random() % changes == 0 ?
			    random() % range :
			    input[at - period];
	}
}

static void
check_round_trip(uint32_t size)
{
	struct chunk chunk = {.codec = CODEC_ROWS, .log_size = size};

	make_log(size);
	chunk.size = patches_pack(&patcher, body, input, size);
	if (!chunk_unpack(&chunk, body, output, scratch) ||
	    memcmp(input, output, size) != 0)
		errx(1, "a log of %u bytes came back changed", size);
}

static uint32_t
packed_size(void)
{
	return prefix_pack(body, input, PATCHES_LOG_MAX) - body -
	    sizeof(struct part_header);
}

/* Spoils every stretch that the sample does not see, found by trying each. */
static void
check_misleading_sample(void)
{
	uint8_t *lengths = body + sizeof(struct part_header);
	uint8_t for_zeros[CODE_LENGTHS_SIZE];
	enum { STRETCH = 256 };

	memset(input, 0, sizeof(input));
	if (packed_size() > PATCHES_LOG_MAX / 4)
		errx(1, "zeros were not coded");
	memcpy(for_zeros, lengths, sizeof(for_zeros));
	for (uint32_t at = 0; at < PATCHES_LOG_MAX; at += STRETCH) {
		memset(input + at, 255, STRETCH);
		uint32_t size = packed_size();

		if (size > PATCHES_LOG_MAX)
			errx(1, "a part grew to %u bytes", size);
		if (size == PATCHES_LOG_MAX)
			return;
		if (memcmp(for_zeros, lengths, sizeof(for_zeros)) != 0)
			memset(input + at, 0, STRETCH);
	}
	errx(1, "the sample was never misled");
}

int
main(void)
{
	for (int round = 0; round < ROUNDS; round++)
		check_round_trip(
		    ROW_SIZE + random() % (PATCHES_LOG_MAX - ROW_SIZE));
	check_misleading_sample();
	return 0;
}
