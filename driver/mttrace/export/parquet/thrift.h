/* Writes Thrift's compact protocol, in which Parquet describes its files. */
#ifndef PARQUET_THRIFT_H
#define PARQUET_THRIFT_H

#include <glib.h>
#include <stdint.h>

enum thrift_type {
	THRIFT_I32 = 5,
	THRIFT_I64 = 6,
	THRIFT_BINARY = 8,
	THRIFT_LIST = 9,
	THRIFT_STRUCT = 12
};

/* A structure being written. Field numbers must rise, by at most 15 at once. */
struct thrift {
	GString *out;
	int last_field;
};

void append_varint(GString *, uint64_t);
void append_zigzag(GString *, int64_t);

/* Begins a structure that is no field: the outermost, or an item of a list. */
struct thrift thrift_begin(GString *);
void thrift_end(struct thrift *);

void thrift_i32(struct thrift *, int field, int32_t);
void thrift_i64(struct thrift *, int field, int64_t);
void thrift_binary(struct thrift *, int field, const void *, size_t size);
void thrift_text(struct thrift *, int field, const char *);
struct thrift thrift_struct(struct thrift *, int field);

/* The caller then appends the items. */
void thrift_list(struct thrift *, int field, enum thrift_type, size_t count);

#endif
