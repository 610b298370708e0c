#include "export/parquet/column_chunk.h"

#include <zstd.h>

#include "export/parquet/event_names.h"
#include "export/parquet/presence.h"
#include "export/parquet/thrift.h"

#define COMPRESSION_LEVEL 1
#define BOUND_SIZE_MAX 256 /* Longer text is left out of the statistics. */

enum page_type { PAGE_DATA = 0, PAGE_DICTIONARY = 2 };

struct encoder {
	ZSTD_CCtx *compressor;
	GString *page, *scratch;
	GArray *codes;	    /* By shape: its cell's index in `entries`. */
	GPtrArray *entries; /* The column's distinct cells. */

	/* The column in hand. */
	const struct row_group *group;
	enum field field;
	struct presence presence;
	struct column_chunk *chunk;
};

struct encoder *
encoder_new(void)
{
	struct encoder *e = g_new(struct encoder, 1);

	*e = (struct encoder){.compressor = ZSTD_createCCtx(),
	    .page = g_string_new(NULL),
	    .scratch = g_string_new(NULL),
	    .codes = g_array_new(false, false, sizeof(uint16_t)),
	    .entries = g_ptr_array_new()};
	return e;
}

void
encoder_free(struct encoder *e)
{
	ZSTD_freeCCtx(e->compressor);
	g_string_free(e->page, true);
	g_string_free(e->scratch, true);
	g_array_unref(e->codes);
	g_ptr_array_unref(e->entries);
	g_free(e);
}

/* Returns room for so many more bytes, which the caller fills. */
static uint8_t *
extend(GString *out, size_t size)
{
	g_string_set_size(out, out->len + size);
	return (uint8_t *)out->str + out->len - size;
}

static void
append_page_header(GString *out, enum page_type type, size_t values,
    enum encoding encoding, size_t size, size_t packed_size)
{
	struct thrift header = thrift_begin(out), detail;

	thrift_i32(&header, 1, type);
	thrift_i32(&header, 2, (int32_t)size);
	thrift_i32(&header, 3, (int32_t)packed_size);
	detail = thrift_struct(&header, type == PAGE_DATA ? 5 : 7);
	thrift_i32(&detail, 1, (int32_t)values);
	thrift_i32(&detail, 2, encoding);
	if (type == PAGE_DATA) {
		thrift_i32(&detail, 3, ENCODING_RLE);
		thrift_i32(&detail, 4, ENCODING_RLE);
	}
	thrift_end(&detail);
	thrift_end(&header);
}

/* With room for the worst case, compressing cannot fail. */
static void
end_page(struct encoder *e, enum page_type type, size_t values,
    enum encoding encoding)
{
	GString *out = e->chunk->pages;
	size_t start = out->len, room = ZSTD_compressBound(e->page->len);
	char *packed = g_string_set_size(e->scratch, room)->str;
	size_t size = ZSTD_compressCCtx(e->compressor, packed, room,
	    e->page->str, e->page->len, COMPRESSION_LEVEL);

	append_page_header(out, type, values, encoding, e->page->len, size);
	e->chunk->uncompressed_size += out->len - start + e->page->len;
	g_string_append_len(out, packed, (gssize)size);
	g_string_truncate(e->page, 0);
}

/* Equal cells of a row group are one pointer. */
static void
number_cells(struct encoder *e)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	const GPtrArray *shapes = e->group->shapes;
	const void *last = NULL;
	unsigned number = 0; /* Of that cell, from 1. */

	g_ptr_array_set_size(e->entries, 0);
	g_array_set_size(e->codes, shapes->len);
	for (unsigned i = 0; i < shapes->len; i++) {
		void *cell =
		    (void *)((struct shape *)shapes->pdata[i])->cells[e->field];

		if (cell == NULL)
			continue;
		if (cell != last)
			number = GPOINTER_TO_UINT(
			    g_hash_table_lookup(numbers, cell));
		if (number == 0) {
			g_ptr_array_add(e->entries, cell);
			number = e->entries->len;
			g_hash_table_insert(
			    numbers, cell, GUINT_TO_POINTER(number));
		}
		g_array_index(e->codes, uint16_t, i) = number - 1;
		last = cell;
	}
}

static void
append_run(GString *out, size_t count, char byte)
{
	append_varint(out, count << 1);
	g_string_append_c(out, byte);
}

/* Begins a run of bit-packed values, and returns it as zeros. */
static uint8_t *
append_packed(GString *out, size_t count, unsigned bits)
{
	size_t groups = (count + 7) / 8;

	append_varint(out, groups << 1 | 1);
	return memset(extend(out, groups * bits), 0, groups * bits);
}

/* A page begins with its definition levels: which rows have a cell. */
static void
append_levels(struct encoder *e)
{
	size_t rows = e->group->rows;
	uint32_t size;

	extend(e->page, sizeof(size));
	if (e->presence.bits != NULL)
		memcpy(append_packed(e->page, rows, 1), e->presence.bits,
		    (rows + 7) / 8);
	else
		append_run(e->page, rows, (char)(e->presence.count != 0));
	size = e->page->len - sizeof(size);
	memcpy(e->page->str, &size, sizeof(size));
	e->chunk->nulls = rows - e->presence.count;
}

/* It is inlined for each width, so that an index is stored in one move. */
static inline __attribute__((always_inline)) void
store_indices(const struct encoder *e, uint8_t *at, size_t width)
{
	const uint16_t *shape_of = e->group->shape_of;
	const uint16_t *codes = (const uint16_t *)e->codes->data;
	const uint64_t *present = e->presence.bits;
	size_t rows = e->group->rows;

	if (present == NULL) {
		for (size_t row = 0; row < rows; row++)
			memcpy(at + row * width, &codes[shape_of[row]], width);
		return;
	}
	for (size_t row = 0; row < rows; row += 64)
		for (uint64_t bits = present[row / 64]; bits != 0;
		    bits &= bits - 1, at += width)
			memcpy(at,
			    &codes[shape_of[row + __builtin_ctzll(bits)]],
			    width);
}

static void
append_indices(struct encoder *e)
{
	size_t count = e->presence.count;
	unsigned bits = e->entries->len <= 256 ? 8 : 16;

	g_string_append_c(e->page, (char)bits);
	if (e->entries->len == 1)
		append_run(e->page, count, 0);
	else if (bits == 8)
		store_indices(e, append_packed(e->page, count, bits), 1);
	else
		store_indices(e, append_packed(e->page, count, bits), 2);
}

static void
set_number_bounds(struct column_chunk *chunk, const GString *numbers)
{
	uint64_t least = UINT64_MAX, greatest = 0, number;

	for (size_t i = 0; i < numbers->len; i += sizeof(number)) {
		memcpy(&number, numbers->str + i, sizeof(number));
		least = MIN(least, number);
		greatest = MAX(greatest, number);
	}
	chunk->least = g_string_new_len((char *)&least, sizeof(least));
	chunk->greatest = g_string_new_len((char *)&greatest, sizeof(greatest));
}

static void
set_text_bounds(struct column_chunk *chunk, const GPtrArray *texts)
{
	const char *least = texts->pdata[0], *greatest = least;

	for (unsigned i = 1; i < texts->len; i++) {
		if (strcmp(texts->pdata[i], least) < 0)
			least = texts->pdata[i];
		if (strcmp(texts->pdata[i], greatest) > 0)
			greatest = texts->pdata[i];
	}
	if (MAX(strlen(least), strlen(greatest)) <= BOUND_SIZE_MAX) {
		chunk->least = g_string_new(least);
		chunk->greatest = g_string_new(greatest);
	}
}

static void
write_dictionary(struct encoder *e)
{
	bool is_text = event_fields[e->field].type == CELL_TEXT;

	number_cells(e);
	for (unsigned i = 0; i < e->entries->len; i++) {
		const char *cell = e->entries->pdata[i];
		uint64_t number =
		    is_text ? strlen(cell) : g_ascii_strtoull(cell, NULL, 0);

		g_string_append_len(e->page, (char *)&number, is_text ? 4 : 8);
		if (is_text)
			g_string_append(e->page, cell);
	}
	if (is_text)
		set_text_bounds(e->chunk, e->entries);
	else
		set_number_bounds(e->chunk, e->page);
	end_page(e, PAGE_DICTIONARY, e->entries->len, ENCODING_PLAIN);
	e->chunk->dictionary_size = e->chunk->pages->len;
}

static const GString *
varying_values(const struct encoder *e)
{
	for (int i = 0; i < VARYING_COUNT; i++)
		if (varying_fields[i] == e->field)
			return e->group->values[i];
	return NULL;
}

static enum encoding
choose_encoding(const struct encoder *e)
{
	if (e->field == FIELD_EVENT)
		return ENCODING_DELTA_BYTE_ARRAY;
	return e->presence.count == 0 || varying_values(e) != NULL ||
		event_fields[e->field].type == CELL_FLAG ?
	    ENCODING_PLAIN :
	    ENCODING_RLE_DICTIONARY;
}

/* A flag is true wherever it is not null. */
static void
append_plain(struct encoder *e)
{
	const GString *values = varying_values(e);
	size_t flag_bytes = (e->presence.count + 7) / 8;

	if (values == NULL) {
		memset(extend(e->page, flag_bytes), 0xff, flag_bytes);
		return;
	}
	g_string_append_len(e->page, values->str, (gssize)values->len);
	if (event_fields[e->field].type != CELL_TEXT && values->len != 0)
		set_number_bounds(e->chunk, values);
}

static void
encode_column(struct encoder *e)
{
	enum encoding encoding = choose_encoding(e);

	*e->chunk = (struct column_chunk){
	    .pages = g_string_new(NULL), .encoding = encoding};
	if (encoding == ENCODING_RLE_DICTIONARY)
		write_dictionary(e);
	append_levels(e);
	if (encoding == ENCODING_RLE_DICTIONARY)
		append_indices(e);
	else if (encoding == ENCODING_DELTA_BYTE_ARRAY)
		append_event_names(e->page, e->group, e->scratch);
	else
		append_plain(e);
	end_page(e, PAGE_DATA, e->group->rows, encoding);
}

void
encoder_run(struct encoder *e, const struct row_group *group,
    struct column_chunk chunks[FIELD_COUNT])
{
	struct presence columns[FIELD_COUNT];

	presence_find(group, columns);
	e->group = group;
	for (e->field = 0; e->field < FIELD_COUNT; e->field++) {
		e->presence = columns[e->field];
		e->chunk = &chunks[e->field];
		encode_column(e);
		g_free(e->presence.bits);
	}
}

void
column_chunk_clear(struct column_chunk *chunk)
{
	g_string_free(chunk->pages, true);
	if (chunk->least != NULL) {
		g_string_free(chunk->least, true);
		g_string_free(chunk->greatest, true);
	}
}
