#include "export/parquet/presence.h"

/* One pass over the rows serves as many columns as a word has bytes. */
#define COLUMNS_AT_ONCE 8

static bool
has_cell(const struct row_group *group, unsigned shape, enum field field)
{
	return ((struct shape *)group->shapes->pdata[shape])->cells[field] !=
	    NULL;
}

/*
 * A shape's word has a byte for each column, which is 1 if it has a cell there.
 * The words of eight rows, each shifted by one more bit, add up to one byte of
 * each column's bits.
 */
static void
find_bits(const struct row_group *group, struct presence *columns,
    const enum field *fields, size_t count)
{
	g_autofree uint64_t *words = g_new0(uint64_t, group->shapes->len);
	const uint16_t *shape_of = group->shape_of;
	size_t rows = group->rows, size = (rows + 63) / 64;
	uint8_t *bytes[COLUMNS_AT_ONCE];

	for (size_t n = 0; n < count; n++) {
		columns[fields[n]].bits = g_new0(uint64_t, size);
		bytes[n] = (uint8_t *)columns[fields[n]].bits;
	}
	for (unsigned i = 0; i < group->shapes->len; i++)
		for (size_t n = 0; n < count; n++)
			words[i] |= (uint64_t)has_cell(group, i, fields[n])
			    << 8 * n;
	for (size_t row = 0; row < rows; row += 8) {
		uint64_t sum = 0;

		if (row + 8 <= rows)
			for (unsigned i = 0; i < 8; i++)
				sum |= words[shape_of[row + i]] << i;
		else
			for (unsigned i = 0; row + i < rows; i++)
				sum |= words[shape_of[row + i]] << i;
		for (size_t n = 0; n < count; n++, sum >>= 8)
			bytes[n][row / 8] = sum;
	}
	for (size_t n = 0; n < count; n++)
		for (size_t i = 0; i < size; i++)
			columns[fields[n]].count +=
			    __builtin_popcountll(columns[fields[n]].bits[i]);
}

void
presence_find(
    const struct row_group *group, struct presence columns[FIELD_COUNT])
{
	unsigned shapes[FIELD_COUNT] = {0}; /* Those with a cell there. */
	enum field mixed[FIELD_COUNT];
	size_t count = 0;

	for (unsigned i = 0; i < group->shapes->len; i++)
		for (enum field field = 0; field < FIELD_COUNT; field++)
			shapes[field] += has_cell(group, i, field);
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		bool is_full = shapes[field] == group->shapes->len;

		columns[field] =
		    (struct presence){is_full ? group->rows : 0, NULL};
		if (!is_full && shapes[field] != 0)
			mixed[count++] = field;
	}
	for (size_t n = 0; n < count; n += COLUMNS_AT_ONCE)
		find_bits(
		    group, columns, mixed + n, MIN(count - n, COLUMNS_AT_ONCE));
}
