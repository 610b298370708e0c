/*
 * Reads the arguments of options. Each function ends the process on a bad
 * one, with a message that names `option`, which is given without dashes.
 */
#ifndef CLI_ARGUMENT_H
#define CLI_ARGUMENT_H

#include <stddef.h>
#include <stdint.h>

#include "base/address_range.h"
#include "input/request.h"
#include "mttrace.h"

/* Decimal, or hexadecimal after 0x. */
uint64_t argument_number(
    const char *option, const char *text, uint64_t min, uint64_t max);

/* Bytes, with an optional unit as in 32K, 8m or 1GiB. */
uint64_t argument_size(const char *option, const char *text);

/* From 0 to 100. */
double argument_percent(const char *option, const char *text);

/* The index of `text` among `words`, which end in NULL. */
size_t argument_word(
    const char *option, const char *text, const char *const *words);

/* Words joined by commas, as a set with a bit for each index. */
unsigned argument_words(
    const char *option, const char *text, const char *const *words);

/* Names of kinds of event, joined by commas, as a set for MT_WANT(). */
unsigned argument_kinds(const char *option, const char *text);

/* A, A-B or A+LENGTH. */
struct address_range argument_range(const char *option, const char *text);

/* Nanoseconds, from a time such as 2s or 500ms. A bare number is seconds. */
uint64_t argument_duration(const char *option, const char *text);

/* A..B, for --window. */
void argument_window(const char *text, struct window_end ends[2]);

#endif
