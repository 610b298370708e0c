/*
 * Command lines, as arrays of strings. The driver is short-lived: arrays share
 * their strings, and it leaves both to the end of the process.
 */
#ifndef MTCC_WORDS_H
#define MTCC_WORDS_H

#include <stdbool.h>

#include <glib.h>

/* A list of strings that ends in NULL. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

GPtrArray *words_new(const char *const *list);
GPtrArray *words_copy(GPtrArray *);

/*
 * Returns the words as a list that ends in NULL. It is valid until the array
 * changes.
 */
const char *const *words_list(GPtrArray *);

const char *word_at(const GPtrArray *, unsigned index);
void words_add(GPtrArray *, const char *const *list);
void words_insert(GPtrArray *, unsigned index, const char *const *list);

/*
 * A pattern is a word, or a glob if it holds "*". Searches pass over the first
 * word, which names the program, so an index of 0 means that none matched.
 */
bool word_matches(const char *word, const char *const *patterns);
unsigned words_find(const GPtrArray *, const char *const *patterns);
unsigned words_find_last(const GPtrArray *, const char *const *patterns);
bool words_have(const GPtrArray *, const char *pattern);

/* The word after the last `option`, or NULL. */
const char *words_value(const GPtrArray *, const char *option);

void words_drop(GPtrArray *, const char *const *patterns);
void words_drop_with_values(GPtrArray *, const char *const *options);

/* Writes words as a response file, and returns the argument that names it. */
const char *words_to_response_file(const char *const *list);

#endif
