#include "plan/tables.h"

#include <string.h>
#include <zstd.h>

#include "plan/validate.h"

static bool
header_fits(const struct plan_header *header, size_t size)
{
	uint64_t expected = sizeof(*header);

	for (int table = 0; table < PLAN_TABLE_COUNT; table++)
		expected +=
		    (uint64_t)header->rows[table] * plan_row_size(table);
	return header->version == PLAN_VERSION && expected == size;
}

static bool
split(
    struct tables *tables, struct pool *pool, const uint8_t *bytes, size_t size)
{
	struct plan_header header;

	memcpy(&header, bytes, sizeof(header));
	if (!header_fits(&header, size))
		return false;
	bytes += sizeof(header);
	for (int table = 0; table < PLAN_TABLE_COUNT; table++) {
		size_t count = header.rows[table];
		size_t width = plan_row_size(table);
		void *rows = pool_array(pool, count, width);

		plan_transpose(rows, bytes, width, count);
		tables->rows[table] = rows;
		tables->count[table] = count;
		bytes += count * width;
	}
	return true;
}

bool
tables_load(struct tables *tables, struct pool *pool, struct pool *scratch,
    const void *plan, size_t plan_size)
{
	unsigned long long size = ZSTD_getFrameContentSize(plan, plan_size);
	uint8_t *bytes;

	if (size < sizeof(struct plan_header) || size > PLAN_SIZE_MAX)
		return false;
	bytes = pool_array(scratch, size, 1);
	return ZSTD_decompress(bytes, size, plan, plan_size) == size &&
	    split(tables, pool, bytes, size) &&
	    tables_are_sound(tables, scratch);
}

struct tables
tables_first_view(const struct tables *unit)
{
	struct tables view = *unit;

	for (int i = PLAN_FIRST_FUNCTION_TABLE; i < PLAN_TABLE_COUNT; i++)
		view.count[i] = 0;
	return view;
}

void
tables_advance(struct tables *view, const struct plan_function *next)
{
	for (int i = PLAN_FIRST_FUNCTION_TABLE; i < PLAN_TABLE_COUNT; i++) {
		view->rows[i] += view->count[i] * plan_row_size(i);
		view->count[i] = next->rows[i - PLAN_FIRST_FUNCTION_TABLE];
	}
}
