#include "output/cache_table.h"

struct table *
level_table(
    const struct cache_geometry *geometry, const struct miss_counts *total)
{
	static const struct column columns[] = {{"name", "cache", COLUMN_TEXT},
	    {"size", "size", COLUMN_BYTES}, {"ways", "ways", COLUMN_NUMBER},
	    {"line_size", NULL, COLUMN_BYTES}, {"reads", "reads", COLUMN_COUNT},
	    {"writes", "writes", COLUMN_COUNT},
	    {"read_misses", "read misses", COLUMN_COUNT},
	    {"write_misses", "write misses", COLUMN_COUNT},
	    {"miss_ratio", "missed", COLUMN_SHARE}};
	static const char *const names[CACHE_LEVELS] = {"L1", "L2", "LLC"};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned n = 0; n < CACHE_LEVELS; n++) {
		const uint64_t *seen =
		    n == CACHE_L1 ? total->accesses : total->misses[n - 1];

		table_text(table, names[n]);
		table_number(table, geometry[n].size);
		table_number(table, geometry[n].ways);
		table_number(table, geometry[n].line);
		table_number(table, seen[MT_LOAD]);
		table_number(table, seen[MT_STORE]);
		table_number(table, total->misses[n][MT_LOAD]);
		table_number(table, total->misses[n][MT_STORE]);
		table_ratio(table, miss_count(total, n),
		    seen[MT_LOAD] + seen[MT_STORE]);
	}
	return table;
}
