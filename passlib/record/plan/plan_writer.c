#include <string.h>

#include <zstd.h>

#include "ir/function.h"
#include "record/plan/plan_writer.h"

#define COMPRESSION_LEVEL 3

struct plan_writer {
	GArray *tables[PLAN_TABLE_COUNT];
	GArray *runs[PLAN_TABLE_COUNT]; /* Each function's count of rows. */
	uint32_t function_start[PLAN_TABLE_COUNT];
	GHashTable *strings;
	GHashTable *known; /* Positions and types, by address. */
};

struct plan_writer *
plan_writer_new(void)
{
	struct plan_writer *writer = g_new0(struct plan_writer, 1);

	for (enum plan_table table = 0; table < PLAN_TABLE_COUNT; table++) {
		writer->tables[table] =
		    g_array_new(false, false, plan_row_size(table));
		writer->runs[table] =
		    g_array_new(false, false, sizeof(uint32_t));
	}
	writer->strings =
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	writer->known = g_hash_table_new(NULL, NULL);
	plan_string(writer, "");
	return writer;
}

void
plan_writer_free(struct plan_writer *writer)
{
	for (enum plan_table table = 0; table < PLAN_TABLE_COUNT; table++) {
		g_array_unref(writer->tables[table]);
		g_array_unref(writer->runs[table]);
	}
	g_hash_table_destroy(writer->strings);
	g_hash_table_destroy(writer->known);
	g_free(writer);
}

uint32_t
plan_count(const struct plan_writer *writer, enum plan_table table)
{
	return writer->tables[table]->len - writer->function_start[table];
}

uint32_t
plan_add(struct plan_writer *writer, enum plan_table table, const void *row)
{
	g_array_append_vals(writer->tables[table], row, 1);
	return plan_count(writer, table) - 1;
}

void *
plan_row(struct plan_writer *writer, enum plan_table table, uint32_t index)
{
	return writer->tables[table]->data +
	    (writer->function_start[table] + index) * plan_row_size(table);
}

static bool
recall(GHashTable *table, const void *key, uint32_t *number)
{
	void *found;

	*number = PLAN_NONE;
	if (key == NULL)
		return true;
	if (!g_hash_table_lookup_extended(table, key, NULL, &found))
		return false;
	*number = GPOINTER_TO_UINT(found);
	return true;
}

static uint32_t
remember(GHashTable *table, const void *key, uint32_t number)
{
	g_hash_table_insert(table, (void *)key, GUINT_TO_POINTER(number));
	return number;
}

uint32_t
plan_string(struct plan_writer *writer, const char *text)
{
	GArray *strings = writer->tables[PLAN_STRINGS];
	uint32_t offset;

	if (recall(writer->strings, text, &offset))
		return offset;
	offset = strings->len;
	g_array_append_vals(strings, text, strlen(text) + 1);
	return remember(writer->strings, g_strdup(text), offset);
}

uint32_t
plan_position(struct plan_writer *writer, const struct position *position)
{
	uint32_t number;

	if (recall(writer->known, position, &number))
		return number;
	struct plan_position row = {
	    .line = position->line,
	    .column = position->column,
	};

	row.symbol = plan_string(writer, position->symbol);
	row.function = plan_string(writer, position->function);
	row.file = plan_string(writer, position->file);
	row.directory = plan_string(writer, position->directory);
	row.checksum = plan_string(writer, position->checksum);
	row.inlined_at = plan_position(writer, position->inlined_at);
	return remember(
	    writer->known, position, plan_add(writer, PLAN_POSITIONS, &row));
}

static uint32_t
optional_string(struct plan_writer *writer, const char *text)
{
	return plan_string(writer, text != NULL ? text : "");
}

uint32_t
plan_type(struct plan_writer *writer, const struct type *type)
{
	uint32_t number;

	if (recall(writer->known, type, &number))
		return number;
	/* Its members' types come first, so that its own rows are adjacent. */
	for (size_t i = 0; i < type->member_count; i++)
		plan_type(writer, type->members[i].type);
	struct plan_type row = {
	    .size = type->size,
	    .stride = type->stride,
	    .member_count = type->member_count,
	    .line = type->line,
	    .alignment = type->alignment,
	};

	row.name = plan_string(writer, type->name);
	row.keyword = optional_string(writer, type->keyword);
	row.file = optional_string(writer, type->file);
	row.element = plan_type(writer, type->element);
	row.first_member = plan_count(writer, PLAN_MEMBERS);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct member *member = &type->members[i];

		plan_add(writer, PLAN_MEMBERS,
		    &(struct plan_member){member->offset, member->size,
			plan_string(writer, member->name),
			plan_type(writer, member->type),
			optional_string(writer, member->declaration),
			member->alignment, member->bits, member->is_implicit});
	}
	return remember(
	    writer->known, type, plan_add(writer, PLAN_TYPES, &row));
}

uint32_t
plan_end_function(struct plan_writer *writer, struct plan_function function)
{
	for (enum plan_table table = 0; table < PLAN_TABLE_COUNT; table++) {
		uint32_t count = plan_count(writer, table);

		if (!plan_is_per_function(table))
			continue;
		g_array_append_val(writer->runs[table], count);
		writer->function_start[table] = writer->tables[table]->len;
	}
	return plan_add(writer, PLAN_FUNCTIONS, &function);
}

static uint8_t *
put_columns(uint8_t *to, GArray *rows)
{
	size_t row_size = g_array_get_element_size(rows);

	plan_transpose(to, (uint8_t *)rows->data, rows->len, row_size);
	return to + rows->len * row_size;
}

GBytes *
plan_pack(const struct plan_writer *writer)
{
	struct plan_header header = {PLAN_VERSION, PLAN_TABLE_COUNT};
	struct plan_extent directory[PLAN_TABLE_COUNT];
	size_t size = sizeof(header) + sizeof(directory);

	for (enum plan_table table = 0; table < PLAN_TABLE_COUNT; table++) {
		directory[table] = (struct plan_extent){
		    writer->tables[table]->len, plan_row_size(table),
		    plan_is_per_function(table) ? SCOPE_FUNCTION : SCOPE_UNIT};
		size += writer->runs[table]->len * sizeof(uint32_t) +
		    directory[table].rows * plan_row_size(table);
	}
	if (size > PLAN_SIZE_MAX)
		return NULL;
	g_autofree uint8_t *plain = g_malloc(size);
	uint8_t *end = mempcpy(plain, &header, sizeof(header));

	end = mempcpy(end, directory, sizeof(directory));
	for (enum plan_table table = 0; table < PLAN_TABLE_COUNT; table++) {
		end = put_columns(end, writer->runs[table]);
		end = put_columns(end, writer->tables[table]);
	}
	size_t room = ZSTD_compressBound(size);
	g_autofree void *packed = g_malloc(room);

	size = ZSTD_compress(packed, room, plain, size, COMPRESSION_LEVEL);
	return ZSTD_isError(size) ? NULL : g_bytes_new(packed, size);
}
