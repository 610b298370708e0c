#include "analysis/cache/miss_rows.h"

#include "input/site_groups.h"
#include "state/calls/own_code.h"

struct miss_rows {
	const struct mt_program *program;
	unsigned keys;
	struct keyed_records *rows;
	struct keyed_records *paths; /* Each stands for a list of things. */
};

/* Its key stands for the code, a struct object and a field's name. */
struct row_record {
	struct record_key key;
	struct miss_row row;
};

struct miss_rows *
miss_rows_new(const struct mt_program *program, unsigned keys)
{
	struct miss_rows *rows = g_new(struct miss_rows, 1);

	*rows = (struct miss_rows){program, keys,
	    records_new(sizeof(struct row_record)),
	    records_new(sizeof(struct record_key))};
	return rows;
}

/* Equal lists are one pointer. */
static const void *
extend_path(struct miss_rows *rows, const void *path, const void *item)
{
	return records_find(rows->paths, (struct record_key){path, item, NULL});
}

static const void *
stack_key(struct miss_rows *rows, const struct miss_record *record)
{
	g_autoptr(GPtrArray) positions = context_innermost_positions(
	    rows->program, record->context, record->site, MISS_STACK_LINES);
	const void *path = NULL;

	for (unsigned n = 0; n < positions->len; n++) {
		const struct mt_position *at = positions->pdata[n];

		if ((rows->keys & MISS_IN_OWN_CODE) == 0 ||
		    position_in_own_code(at) == at ||
		    (path == NULL && n + 1 == positions->len))
			path = extend_path(
			    rows, path, position_key(at, GROUP_BY_LINE));
	}
	return path;
}

/* Code with none of the user's above it has to stand for itself. */
static const struct mt_position *
charged_position(const struct miss_rows *rows, const struct miss_record *record)
{
	const struct mt_site *const *sites = rows->program->sites;
	const struct mt_position *own = NULL;

	if (rows->keys & (MISS_BY_CALLER | MISS_IN_OWN_CODE))
		own = position_in_own_code(
		    sites[record->own_caller != 0 ? record->own_caller :
						    record->site]
			->position);
	return own != NULL ? own : sites[record->site]->position;
}

static const void *
code_key(struct miss_rows *rows, const struct miss_record *record,
    const struct mt_position *position)
{
	const struct mt_site *site = rows->program->sites[record->site];

	if (rows->keys & MISS_BY_CONTEXT)
		return extend_path(rows, record->context, site);
	if (rows->keys & MISS_BY_STACK)
		return stack_key(rows, record);
	if (rows->keys & MISS_BY_SITE)
		return site;
	return position_key(position,
	    rows->keys & MISS_BY_PLACE ? GROUP_BY_LINE : GROUP_BY_FUNCTION);
}

static void
add_counts(struct miss_counts *sum, const struct miss_counts *counts)
{
	for (int kind = MT_LOAD; kind <= MT_STORE; kind++)
		sum->accesses[kind] += counts->accesses[kind];
	for (int level = 0; level < CACHE_LEVELS; level++) {
		for (int kind = MT_LOAD; kind <= MT_STORE; kind++)
			sum->misses[level][kind] += counts->misses[level][kind];
		for (int cause = 0; cause < CAUSE_COUNT; cause++)
			sum->causes[level][cause] +=
			    counts->causes[level][cause];
	}
	sum->tlb_misses += counts->tlb_misses;
}

void
miss_rows_add(struct miss_rows *rows, const struct miss_record *record)
{
	const unsigned exact = MISS_BY_STACK | MISS_BY_CONTEXT | MISS_BY_SITE;
	const struct mt_position *position = NULL;
	struct record_key key = {0};
	struct miss_row *row;

	if (rows->keys & (MISS_BY_CODE | exact)) {
		position = charged_position(rows, record);
		key.code = code_key(rows, record, position);
	}
	if (rows->keys & MISS_BY_OBJECT)
		key.data = record->data->object;
	if (rows->keys & MISS_BY_FIELD)
		key.detail = object_field_name(record->data);
	row = &((struct row_record *)records_find(rows->rows, key))->row;
	row->position = position;
	row->object = key.data;
	row->field = key.detail;
	if (rows->keys & exact) {
		row->context = record->context;
		row->site = record->site;
	}
	row->lacks_accesses |= record->own_caller != 0 &&
	    (rows->keys & (MISS_IN_OWN_CODE | MISS_BY_CALLER)) ==
		MISS_IN_OWN_CODE;
	add_counts(&row->counts, &record->counts);
}

static int
compare_rows(const void *left, const void *right)
{
	const struct miss_row *a = left, *b = right;

	for (unsigned level = 0; level < CACHE_LEVELS; level++) {
		uint64_t x = miss_count(&a->counts, level);
		uint64_t y = miss_count(&b->counts, level);

		if (x != y)
			return x < y ? 1 : -1;
	}
	return 0;
}

GArray *
miss_rows_finish(struct miss_rows *rows)
{
	const GPtrArray *records = rows->rows->records;
	GArray *result = g_array_new(false, false, sizeof(struct miss_row));

	for (unsigned n = 0; n < records->len; n++)
		g_array_append_val(
		    result, ((struct row_record *)records->pdata[n])->row);
	g_array_sort(result, compare_rows);
	records_free(rows->rows);
	records_free(rows->paths);
	g_free(rows);
	return result;
}
