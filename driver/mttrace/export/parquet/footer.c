/* The numbers of fields and of constants are those of parquet.thrift. */
#include "export/parquet/footer.h"

#include "export/parquet/thrift.h"

enum { TYPE_BOOLEAN = 0, TYPE_INT64 = 2, TYPE_BYTE_ARRAY = 6 };
enum { CONVERTED_UTF8 = 0, CONVERTED_UINT_64 = 14 };
enum { REPETITION_OPTIONAL = 1, CODEC_ZSTD = 6, FILE_FORMAT = 2 };

static int
physical_type(enum cell_type type)
{
	if (type == CELL_TEXT)
		return TYPE_BYTE_ARRAY;
	return type == CELL_FLAG ? TYPE_BOOLEAN : TYPE_INT64;
}

struct footer
footer_new(void)
{
	return (struct footer){
	    .row_groups = g_string_new(NULL), .offset = strlen(PARQUET_MAGIC)};
}

static void
add_statistics(struct thrift *metadata, const struct column_chunk *chunk)
{
	struct thrift statistics = thrift_struct(metadata, 12);

	thrift_i64(&statistics, 3, (int64_t)chunk->nulls);
	if (chunk->least != NULL) {
		thrift_binary(
		    &statistics, 5, chunk->greatest->str, chunk->greatest->len);
		thrift_binary(
		    &statistics, 6, chunk->least->str, chunk->least->len);
	}
	thrift_end(&statistics);
}

static void
add_encodings(struct thrift *metadata, const struct column_chunk *chunk)
{
	bool has_dictionary = chunk->dictionary_size != 0;

	thrift_list(metadata, 2, THRIFT_I32, 2 + has_dictionary);
	append_zigzag(metadata->out, ENCODING_RLE);
	append_zigzag(metadata->out, chunk->encoding);
	if (has_dictionary)
		append_zigzag(metadata->out, ENCODING_PLAIN);
}

static void
add_column(struct footer *footer, const struct event_field *field,
    const struct column_chunk *chunk, size_t rows)
{
	struct thrift column = thrift_begin(footer->row_groups), metadata;
	int64_t start = (int64_t)footer->offset;

	thrift_i64(&column, 2, start);
	metadata = thrift_struct(&column, 3);
	thrift_i32(&metadata, 1, physical_type(field->type));
	add_encodings(&metadata, chunk);
	thrift_list(&metadata, 3, THRIFT_BINARY, 1);
	append_varint(metadata.out, strlen(field->name));
	g_string_append(metadata.out, field->name);
	thrift_i32(&metadata, 4, CODEC_ZSTD);
	thrift_i64(&metadata, 5, (int64_t)rows);
	thrift_i64(&metadata, 6, (int64_t)chunk->uncompressed_size);
	thrift_i64(&metadata, 7, (int64_t)chunk->pages->len);
	thrift_i64(&metadata, 9, start + (int64_t)chunk->dictionary_size);
	if (chunk->dictionary_size != 0)
		thrift_i64(&metadata, 11, start);
	add_statistics(&metadata, chunk);
	thrift_end(&metadata);
	thrift_end(&column);
	footer->offset += chunk->pages->len;
}

void
footer_add(
    struct footer *footer, const struct column_chunk *chunks, size_t rows)
{
	struct thrift group = thrift_begin(footer->row_groups);
	size_t size = 0;

	thrift_list(&group, 1, THRIFT_STRUCT, FIELD_COUNT);
	for (int i = 0; i < FIELD_COUNT; i++) {
		add_column(footer, &event_fields[i], &chunks[i], rows);
		size += chunks[i].uncompressed_size;
	}
	thrift_i64(&group, 2, (int64_t)size);
	thrift_i64(&group, 3, (int64_t)rows);
	thrift_end(&group);
	footer->row_group_count++;
	footer->rows += rows;
}

static void
add_schema(struct thrift *file)
{
	struct thrift element;

	thrift_list(file, 2, THRIFT_STRUCT, 1 + FIELD_COUNT);
	element = thrift_begin(file->out);
	thrift_text(&element, 4, "events");
	thrift_i32(&element, 5, FIELD_COUNT);
	thrift_end(&element);
	for (int i = 0; i < FIELD_COUNT; i++) {
		enum cell_type type = event_fields[i].type;

		element = thrift_begin(file->out);
		thrift_i32(&element, 1, physical_type(type));
		thrift_i32(&element, 3, REPETITION_OPTIONAL);
		thrift_text(&element, 4, event_fields[i].name);
		if (type == CELL_TEXT || type == CELL_ADDRESS)
			thrift_i32(&element, 6,
			    type == CELL_TEXT ? CONVERTED_UTF8 :
						CONVERTED_UINT_64);
		thrift_end(&element);
	}
}

/* Readers trust the statistics only if each column says how it is ordered. */
static void
add_orders(struct thrift *file)
{
	thrift_list(file, 7, THRIFT_STRUCT, FIELD_COUNT);
	for (int i = 0; i < FIELD_COUNT; i++) {
		struct thrift order = thrift_begin(file->out);
		struct thrift by_type = thrift_struct(&order, 1);

		thrift_end(&by_type);
		thrift_end(&order);
	}
}

void
footer_end(struct footer *footer, GString *out)
{
	g_autoptr(GString) groups = footer->row_groups;
	struct thrift file = thrift_begin(out);
	size_t start = out->len;

	thrift_i32(&file, 1, FILE_FORMAT);
	add_schema(&file);
	thrift_i64(&file, 3, (int64_t)footer->rows);
	thrift_list(&file, 4, THRIFT_STRUCT, footer->row_group_count);
	g_string_append_len(out, groups->str, (gssize)groups->len);
	thrift_text(&file, 6, "mttrace version " MTCC_VERSION " (build 0)");
	add_orders(&file);
	thrift_end(&file);
	uint32_t size = out->len - start;

	g_string_append_len(out, (char *)&size, sizeof(size));
	g_string_append(out, PARQUET_MAGIC);
}
