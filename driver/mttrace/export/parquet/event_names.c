#include "export/parquet/event_names.h"

#include "export/parquet/thrift.h"

#define DELTA_BLOCK 2048 /* Values for each header; a multiple of 128. */
#define DELTA_LEAST (-MT_NAME_SIZE)

/*
 * Names are written a byte at a time and compared a word at a time. The
 * processor stalls if the one follows the other at once, so they go in batches.
 */
#define BATCH 128

/* Each name, as the part that differs from the one before. */
struct deltas {
	uint8_t *shared_sizes, *suffix_sizes; /* By row. */
	GString *suffixes;
};

/* Both names are padded with zeros, and a name never fills its array. */
static size_t
shared_length(const char *a, const char *b)
{
	for (size_t at = 0; at < MT_NAME_SIZE; at += sizeof(uint64_t)) {
		uint64_t x, y;

		memcpy(&x, a + at, sizeof(x));
		memcpy(&y, b + at, sizeof(y));
		if (x != y)
			return at + __builtin_ctzll(x ^ y) / 8;
	}
	return strlen(a);
}

static void
add_batch(struct deltas *deltas, const struct row_group *group, size_t first)
{
	/* The name before the batch comes first, and padding last. */
	char names[1 + BATCH + 1][MT_NAME_SIZE] = {0};
	size_t count = MIN(group->rows - first, BATCH);
	size_t length = deltas->suffixes->len;

	for (size_t i = first == 0; i <= count; i++)
		mt_event_name(
		    group->process, group->ids[first + i - 1], names[i]);
	g_string_set_size(deltas->suffixes, length + sizeof(names));
	for (size_t i = 0; i < count; i++) {
		size_t shared = shared_length(names[i], names[i + 1]);
		const char *suffix =
		    (const char *)names + (i + 1) * MT_NAME_SIZE + shared;
		size_t size = strlen(suffix);

		memcpy(deltas->suffixes->str + length, suffix, MT_NAME_SIZE);
		length += size;
		deltas->shared_sizes[first + i] = shared;
		deltas->suffix_sizes[first + i] = size;
	}
	g_string_truncate(deltas->suffixes, length);
}

/* DELTA_BINARY_PACKED, with one miniblock of 8-bit values in each block. */
static void
append_sizes(GString *out, const uint8_t *sizes, size_t count)
{
	append_varint(out, DELTA_BLOCK);
	append_varint(out, 1);
	append_varint(out, count);
	append_zigzag(out, sizes[0]);
	for (size_t first = 1; first < count; first += DELTA_BLOCK) {
		const uint8_t *at = sizes + first;
		uint8_t block[DELTA_BLOCK] = {0};

		for (size_t i = 0; i < MIN(count - first, DELTA_BLOCK); i++)
			block[i] = at[i] - (at - 1)[i] - DELTA_LEAST;
		append_zigzag(out, DELTA_LEAST);
		g_string_append_c(out, 8);
		g_string_append_len(out, (char *)block, sizeof(block));
	}
}

void
append_event_names(GString *out, const struct row_group *group)
{
	g_autofree uint8_t *sizes = g_malloc(2 * group->rows);
	g_autoptr(GString) suffixes = g_string_new(NULL);
	struct deltas deltas = {sizes, sizes + group->rows, suffixes};

	for (size_t first = 0; first < group->rows; first += BATCH)
		add_batch(&deltas, group, first);
	append_sizes(out, deltas.shared_sizes, group->rows);
	append_sizes(out, deltas.suffix_sizes, group->rows);
	g_string_append_len(out, suffixes->str, (gssize)suffixes->len);
}
