/* A type of the source program, as the plan describes it. */
#ifndef PASSLIB_TYPE_H
#define PASSLIB_TYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The fields mean what those of struct mt_member and struct mt_type do. */
struct member {
	const char *name;
	uint64_t offset, size;
	const struct type *type;
	/* These are as in struct mt_declaration, but the text may be NULL. */
	const char *declaration;
	uint32_t alignment, bits;
	bool is_implicit;
};

/* One object for each type, which lasts as its table does. */
struct type {
	const char *name;
	uint64_t size, stride;
	const struct type *element;
	const struct member *members;
	size_t member_count;
	const char *keyword, *file; /* NULL unless it is a whole record. */
	uint32_t line, alignment;
};

#endif
