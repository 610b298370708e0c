#include "export/parquet/column_chunk.h"

#include "export/parquet/event_names.h"
#include "export/parquet/thrift.h"

#define COMPRESSION_LEVEL 1
#define BOUND_SIZE_MAX 256 /* Longer text is left out of the statistics. */
#define NO_CELL UINT32_MAX

enum page_type { PAGE_DATA = 0, PAGE_DICTIONARY = 2 };

struct encoder {
	struct column_chunk *chunk;
	const struct row_group *group;
	enum field field;
	ZSTD_CCtx *compressor;
	uint32_t *codes;    /* By shape: its cell's index in `entries`. */
	GPtrArray *entries; /* The distinct cells. */
	size_t present;	    /* Rows that have a cell. */
	GString *page;
};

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
	g_autofree char *packed = g_malloc(room);
	size_t size = ZSTD_compressCCtx(e->compressor, packed, room,
	    e->page->str, e->page->len, COMPRESSION_LEVEL);

	append_page_header(out, type, values, encoding, e->page->len, size);
	e->chunk->uncompressed_size += out->len - start + e->page->len;
	g_string_append_len(out, packed, (gssize)size);
	g_string_truncate(e->page, 0);
}

/* Equal cells of a row group are one pointer. Returns whether any is absent. */
static bool
number_cells(struct encoder *e)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	const GPtrArray *shapes = e->group->shapes;
	bool has_nulls = false;

	for (unsigned i = 0; i < shapes->len; i++) {
		void *cell =
		    (void *)((struct shape *)shapes->pdata[i])->cells[e->field];

		if (cell != NULL && !g_hash_table_contains(numbers, cell)) {
			g_ptr_array_add(e->entries, cell);
			g_hash_table_insert(
			    numbers, cell, GUINT_TO_POINTER(e->entries->len));
		}
		e->codes[i] =
		    GPOINTER_TO_UINT(g_hash_table_lookup(numbers, cell)) - 1;
		has_nulls |= cell == NULL;
	}
	return has_nulls;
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

static size_t
append_presence_bits(struct encoder *e)
{
	const uint16_t *shape_of = e->group->shape_of;
	const uint32_t *codes = e->codes;
	size_t rows = e->group->rows, present = 0;
	uint8_t *bits = append_packed(e->page, rows, 1);

	for (size_t row = 0; row < rows; row += 8) {
		unsigned byte = 0;

		if (row + 8 <= rows)
			for (unsigned i = 0; i < 8; i++)
				byte |= (codes[shape_of[row + i]] != NO_CELL)
				    << i;
		else
			for (unsigned i = 0; row + i < rows; i++)
				byte |= (codes[shape_of[row + i]] != NO_CELL)
				    << i;
		bits[row / 8] = byte;
		present += __builtin_popcount(byte);
	}
	return present;
}

/* A page begins with its definition levels: which rows have a cell. */
static void
append_levels(struct encoder *e, bool has_nulls)
{
	uint32_t size;

	extend(e->page, sizeof(size));
	if (has_nulls && e->entries->len != 0) {
		e->present = append_presence_bits(e);
	} else {
		e->present = has_nulls ? 0 : e->group->rows;
		append_run(e->page, e->group->rows, (char)!has_nulls);
	}
	size = e->page->len - sizeof(size);
	memcpy(e->page->str, &size, sizeof(size));
	e->chunk->nulls = e->group->rows - e->present;
}

static void
append_indices(struct encoder *e)
{
	const uint16_t *shape_of = e->group->shape_of;
	const uint32_t *codes = e->codes;
	size_t width = (g_bit_storage(e->entries->len - 1) + 7) / 8;

	g_string_append_c(e->page, (char)(8 * width));
	if (e->entries->len == 1) {
		append_run(e->page, e->present, 0);
		return;
	}
	size_t size = (e->present + 7) / 8 * 8 * width;

	append_packed(e->page, e->present, 8 * width);

	/* Each store writes four bytes, so the last ones are cleared. */
	uint8_t *at = extend(e->page, sizeof(*codes)) - size;

	for (size_t row = 0, rows = e->group->rows; row < rows; row++) {
		uint32_t code = codes[shape_of[row]];

		memcpy(at, &code, sizeof(code));
		at += code == NO_CELL ? 0 : width;
	}
	memset(at, 0, sizeof(*codes));
	g_string_truncate(e->page, e->page->len - sizeof(*codes));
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
	return e->entries->len == 0 || varying_values(e) != NULL ||
		event_fields[e->field].type == CELL_FLAG ?
	    ENCODING_PLAIN :
	    ENCODING_RLE_DICTIONARY;
}

/* A flag is true wherever it is not null. */
static void
append_plain(struct encoder *e)
{
	const GString *values = varying_values(e);
	size_t flag_bytes = (e->present + 7) / 8;

	if (values == NULL) {
		memset(extend(e->page, flag_bytes), 0xff, flag_bytes);
		return;
	}
	g_string_append_len(e->page, values->str, (gssize)values->len);
	if (event_fields[e->field].type != CELL_TEXT && values->len != 0)
		set_number_bounds(e->chunk, values);
}

void
column_chunk_encode(struct column_chunk *chunk, const struct row_group *group,
    enum field field, ZSTD_CCtx *compressor)
{
	g_autofree uint32_t *codes = g_new(uint32_t, group->shapes->len);
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	g_autoptr(GString) page = g_string_new(NULL);
	struct encoder e = {
	    chunk, group, field, compressor, codes, entries, 0, page};
	bool has_nulls = number_cells(&e);

	*chunk = (struct column_chunk){
	    .pages = g_string_new(NULL), .encoding = choose_encoding(&e)};
	if (chunk->encoding == ENCODING_RLE_DICTIONARY)
		write_dictionary(&e);
	append_levels(&e, has_nulls);
	if (chunk->encoding == ENCODING_RLE_DICTIONARY)
		append_indices(&e);
	else if (chunk->encoding == ENCODING_DELTA_BYTE_ARRAY)
		append_event_names(page, group);
	else
		append_plain(&e);
	end_page(&e, PAGE_DATA, group->rows, chunk->encoding);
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
