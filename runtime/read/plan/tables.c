#include "plan/tables.h"

#include <string.h>
#include <sys/param.h>
#include <zstd.h>
#include <zstd_errors.h>

#define ROWS_AT_ONCE 256

/* A table as it is stored: by byte columns. */
struct stored_table {
	uint32_t rows, row_size;
	const uint8_t *columns;
	const uint8_t *runs; /* The columns of each function's count of rows. */
};

struct span {
	const uint8_t *at, *end;
};

/* Returns NULL if the span is too short. */
static const uint8_t *
take(struct span *span, uint64_t size)
{
	if (size > (uint64_t)(span->end - span->at))
		return NULL;
	span->at += size;
	return span->at - size;
}

static bool
take_columns(struct stored_table *table, struct span *span)
{
	table->columns = take(span, (uint64_t)table->rows * table->row_size);
	return table->columns != NULL;
}

/*
 * Version 1 has no directory. Its tables and their sizes are fixed, and the
 * lengths of a function's runs are the last columns of PLAN_FUNCTIONS.
 */
static bool
find_version_1_tables(struct stored_table *tables, struct span span)
{
	enum { FUNCTION_SIZE = 20, TABLE_COUNT = PLAN_ARCS + 1 };
	static const uint8_t row_sizes[TABLE_COUNT] = {1, 28, 32, 24, 16, 72,
	    16, 4, 16, 52, 24, 16, 4, 20, 8, 40, 20, 16, 16};
	struct stored_table *functions = &tables[PLAN_FUNCTIONS];
	const uint32_t *header =
	    (const void *)take(&span, (1 + TABLE_COUNT) * sizeof(*header));

	for (int i = 0; header != NULL && i < TABLE_COUNT; i++) {
		tables[i].rows = header[1 + i];
		tables[i].row_size = row_sizes[i];
		if (!take_columns(&tables[i], &span))
			return false;
		if (i >= PLAN_BLOCKS)
			tables[i].runs = functions->columns +
			    functions->rows *
				(FUNCTION_SIZE +
				    (i - PLAN_BLOCKS) * sizeof(uint32_t));
	}
	functions->row_size = FUNCTION_SIZE;
	return header != NULL && span.at == span.end;
}

static bool
find_tables(struct stored_table *tables, struct span span)
{
	const struct plan_header *header =
	    (const void *)take(&span, sizeof(*header));
	const struct plan_extent *directory =
	    (const void *)take(&span, header->table_count * sizeof(*directory));

	if (directory == NULL || header->table_count <= PLAN_FUNCTIONS)
		return false;
	for (uint32_t i = 0; i < header->table_count; i++) {
		struct stored_table table = {.rows = directory[i].rows,
		    .row_size = directory[i].row_size};
		bool has_runs = directory[i].scope == SCOPE_FUNCTION;

		if (has_runs &&
		    (table.runs = take(&span,
			 directory[PLAN_FUNCTIONS].rows * sizeof(uint32_t))) ==
			NULL)
			return false;
		if (!take_columns(&table, &span))
			return false;
		if (i >= PLAN_TABLE_COUNT)
			continue;
		if (has_runs != plan_is_per_function(i))
			return false;
		tables[i] = table;
	}
	return span.at == span.end;
}

/* Fills a few rows of four adjacent columns, in loops that are vectorised. */
static void
gather_words(uint8_t *to, size_t row_size, const uint8_t *from,
    size_t column_size, size_t count)
{
	uint32_t words[ROWS_AT_ONCE];

	for (size_t row = 0; row < count; row++)
		words[row] = from[row] | from[column_size + row] << 8 |
		    from[2 * column_size + row] << 16 |
		    (uint32_t)from[3 * column_size + row] << 24;
	for (size_t row = 0; row < count; row++)
		memcpy(to + row * row_size, &words[row], sizeof(*words));
}

/* Columns that are not stored are zeros, and any beyond `row_size` are left. */
static void *
make_rows(struct pool *pool, struct stored_table table, size_t row_size)
{
	uint8_t *rows = pool_array(pool, table.rows, row_size);
	size_t columns = MIN(row_size, table.row_size);

	for (size_t first = 0; first < table.rows; first += ROWS_AT_ONCE) {
		size_t count = MIN(table.rows - first, ROWS_AT_ONCE),
		       column = 0;
		const uint8_t *from = table.columns + first;
		uint8_t *to = rows + first * row_size;

		for (; column + 4 <= columns; column += 4)
			gather_words(to + column, row_size,
			    from + column * table.rows, table.rows, count);
		for (; column < columns; column++)
			for (size_t row = 0; row < count; row++)
				to[row * row_size + column] =
				    from[column * table.rows + row];
	}
	return rows;
}

/* Gives each function's view its own run of a table. */
static bool
divide_table(struct plan *plan, enum plan_table table, const uint32_t *runs)
{
	uint64_t first = 0;

	for (uint32_t i = 0; i < plan->unit.count[PLAN_FUNCTIONS]; i++) {
		if (first + runs[i] > plan->unit.count[table])
			return false;
		plan->views[i].rows[table] += first * plan_row_size(table);
		plan->views[i].count[table] = runs[i];
		first += runs[i];
	}
	return true;
}

static bool
make_tables(struct plan *plan, const struct stored_table *stored,
    struct pool *pool, struct pool *scratch)
{
	uint32_t functions = stored[PLAN_FUNCTIONS].rows;

	for (enum plan_table i = 0; i < PLAN_TABLE_COUNT; i++) {
		/* Narrow rows must not let a small plan claim much memory. */
		if (stored[i].rows != 0 &&
		    stored[i].row_size * 8 < plan_row_size(i))
			return false;
		plan->unit.rows[i] =
		    make_rows(pool, stored[i], plan_row_size(i));
		plan->unit.count[i] = stored[i].rows;
	}
	plan->views = POOL_NEW(scratch, struct tables, functions);
	for (uint32_t i = 0; i < functions; i++)
		plan->views[i] = plan->unit;
	for (enum plan_table i = 0; i < PLAN_TABLE_COUNT; i++) {
		struct stored_table runs = {
		    functions, sizeof(uint32_t), stored[i].runs, NULL};

		if (runs.columns != NULL &&
		    !divide_table(
			plan, i, make_rows(scratch, runs, sizeof(uint32_t))))
			return false;
	}
	return true;
}

enum plan_result
plan_load(struct plan *plan, struct pool *pool, struct pool *scratch,
    const void *packed, size_t packed_size)
{
	unsigned long long size = ZSTD_getFrameContentSize(packed, packed_size);
	struct stored_table stored[PLAN_TABLE_COUNT] = {{0}};
	struct plan_header *header;
	struct span span;
	size_t unpacked;

	if (size < sizeof(*header) || size > PLAN_SIZE_MAX)
		return PLAN_DAMAGED;
	header = pool_array(scratch, size, 1);
	span = (struct span){(uint8_t *)header, (uint8_t *)header + size};
	unpacked = ZSTD_decompress(header, size, packed, packed_size);
	if (ZSTD_getErrorCode(unpacked) == ZSTD_error_memory_allocation)
		fail_for_memory();
	if (unpacked != size || header->version == 0)
		return PLAN_DAMAGED;
	if (header->version > PLAN_VERSION)
		return PLAN_TOO_NEW;
	return (header->version == 1 ? find_version_1_tables(stored, span) :
				       find_tables(stored, span)) &&
		make_tables(plan, stored, pool, scratch) ?
	    PLAN_LOADED :
	    PLAN_DAMAGED;
}
