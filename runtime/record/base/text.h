/* Strings, and the recorder's messages. */
#ifndef RECORD_TEXT_H
#define RECORD_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A string being built in an array. What does not fit is dropped. */
struct text {
	char *at, *last;
	bool overflowed;
};

#define TEXT_IN(array) text_in(array, sizeof(array))

struct text text_in(char *array, size_t size);
void text_add_char(struct text *, char);
void text_add(struct text *, const char *);
void text_add_number(struct text *, uint64_t);

/* What follows `prefix`, or NULL if `string` does not start with it. */
const char *text_after(const char *string, const char *prefix);
bool text_equals(const char *, const char *);

/* Prints its arguments, all strings, as one line on standard error. */
#define print_warning(...) \
	print_warning_parts((const char *const[]){__VA_ARGS__, NULL})
void print_warning_parts(const char *const *parts);

/* From now on, warnings are dropped if descriptor 2 becomes another file. */
void warnings_bind(void);

/* Describes a system call's failure. */
const char *text_of_error(long result);

#endif
