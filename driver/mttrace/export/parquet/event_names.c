#include "export/parquet/event_names.h"

#include "export/parquet/thrift.h"

#define DELTA_BLOCK 2048 /* Values for each header; a multiple of 128. */
#define DELTA_LEAST (-MT_NAME_SIZE)

/* A name ends in a number, which goes up with at least these bits of its id. */
#define COUNTING_BITS 4

/* Makes each name, as the part that differs from the one before. */
struct namer {
	const struct mt_process *process;
	char names[2][2 * MT_NAME_SIZE]; /* With room to copy too much. */
	unsigned latest;		 /* Which of those it is. */
	size_t length;
	char digit; /* The latest name's end. In `names` it may be old. */
};

/* It compares a word at a time, so both names need their whole arrays. */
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
	return MT_NAME_SIZE;
}

/* Writes the name from where it differs, and returns where that is. */
static size_t
write_new_name(struct namer *namer, uint64_t id, char *suffix)
{
	const char *old = namer->names[namer->latest];
	char *new =
	    mt_event_name(namer->process, id, namer->names[namer->latest ^= 1]);
	size_t shared = MIN(shared_length(old, new), namer->length - 1);

	namer->length = strlen(new);
	namer->digit = new[namer->length - 1];
	memcpy(suffix, new + shared, MT_NAME_SIZE);
	return shared;
}

/* About half of all names differ from the one before only in the last digit. */
static inline size_t
write_name(struct namer *namer, uint64_t previous, uint64_t id, char *suffix)
{
	if ((id ^ previous) >> COUNTING_BITS != 0 || id <= previous ||
	    namer->digit + (id - previous) > '9')
		return write_new_name(namer, id, suffix);
	*suffix = namer->digit = (char)(namer->digit + (id - previous));
	return namer->length - 1;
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
append_event_names(
    GString *out, const struct row_group *group, GString *scratch)
{
	size_t rows = group->rows, used = 0;
	g_autofree uint8_t *shared_sizes = g_malloc(2 * rows);
	uint8_t *suffix_sizes = shared_sizes + rows;
	struct namer namer = {.process = group->process, .length = 1};

	for (size_t row = 0; row < rows; row++) {
		if (scratch->len < used + MT_NAME_SIZE)
			g_string_set_size(scratch, 2 * used + MT_NAME_SIZE);
		size_t shared =
		    write_name(&namer, row != 0 ? group->ids[row - 1] : 0,
			group->ids[row], scratch->str + used);

		shared_sizes[row] = shared;
		suffix_sizes[row] = namer.length - shared;
		used += namer.length - shared;
	}
	append_sizes(out, shared_sizes, rows);
	append_sizes(out, suffix_sizes, rows);
	g_string_append_len(out, scratch->str, (gssize)used);
}
