#include "export/parquet/thrift.h"

#include <string.h>

#define SHORT_LIST_MAX 14

void
append_varint(GString *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		g_string_append_c(out, (char)(number | 0x80));
	g_string_append_c(out, (char)number);
}

void
append_zigzag(GString *out, int64_t number)
{
	append_varint(out, (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

struct thrift
thrift_begin(GString *out)
{
	return (struct thrift){out, 0};
}

void
thrift_end(struct thrift *thrift)
{
	g_string_append_c(thrift->out, 0);
}

static GString *
begin_field(struct thrift *thrift, int field, enum thrift_type type)
{
	g_string_append_c(
	    thrift->out, (char)((field - thrift->last_field) << 4 | type));
	thrift->last_field = field;
	return thrift->out;
}

void
thrift_i32(struct thrift *thrift, int field, int32_t number)
{
	append_zigzag(begin_field(thrift, field, THRIFT_I32), number);
}

void
thrift_i64(struct thrift *thrift, int field, int64_t number)
{
	append_zigzag(begin_field(thrift, field, THRIFT_I64), number);
}

void
thrift_binary(struct thrift *thrift, int field, const void *bytes, size_t size)
{
	append_varint(begin_field(thrift, field, THRIFT_BINARY), size);
	g_string_append_len(thrift->out, bytes, (gssize)size);
}

void
thrift_text(struct thrift *thrift, int field, const char *text)
{
	thrift_binary(thrift, field, text, strlen(text));
}

struct thrift
thrift_struct(struct thrift *thrift, int field)
{
	return thrift_begin(begin_field(thrift, field, THRIFT_STRUCT));
}

void
thrift_list(
    struct thrift *thrift, int field, enum thrift_type type, size_t count)
{
	GString *out = begin_field(thrift, field, THRIFT_LIST);

	g_string_append_c(
	    out, (char)(MIN(count, SHORT_LIST_MAX + 1) << 4 | type));
	if (count > SHORT_LIST_MAX)
		append_varint(out, count);
}
