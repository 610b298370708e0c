/* Logs the contents of memory for code that was built with `state`. */
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "abi_state.h"
#include "declarations.h"
#include "entry/append.h"
#include "entry/nodes.h"
#include "state/recording.h"

/* How much is logged at a pointer when the size of its target is not known. */
#define GLIMPSE_SIZE 256
#define LOWEST_POINTER 4096

struct __attribute__((packed)) record {
	struct log_contents head;
	uint8_t bytes[LOG_CONTENTS_MAX];
};

/* The beginning of a std::string, in libstdc++. */
struct string_object {
	const char *text;
	size_t length,
	    capacity; /* A short string has its text in place of the last. */
};

EXPORT THREAD_LOCAL struct abi_returned __mtcc_state_returned;

static bool
is_recording(void)
{
	return !recording.is_paused && recording.state != RECORDING_STOPPED;
}

/* The first `count` bytes of the record have been filled in. */
static void
append(struct record *record, enum contents_code code, const void *address,
    size_t size, size_t count)
{
	record->head = (struct log_contents){
	    {TAG_RECORD, RECORD_CONTENTS,
		sizeof(record->head) - sizeof(record->head.head) + count},
	    code, (uintptr_t)address, size};
	log_append(record, sizeof(record->head) + count, false);
}

/* Returns how many bytes at the start are equal, less a few at the end. */
static size_t
run_length(const uint8_t *bytes, size_t size)
{
	uint64_t pattern = bytes[0] * (UINT64_MAX / UINT8_MAX), word;
	size_t length = 0;

	for (; length + sizeof(word) <= size; length += sizeof(word)) {
		__builtin_memcpy(&word, bytes + length, sizeof(word));
		if (word != pattern)
			break;
	}
	return length;
}

static void
log_bytes(enum contents_code code, const uint8_t *bytes, size_t size)
{
	struct record record;

	for (size_t taken; bytes != NULL && size != 0 && is_recording();
	    bytes += taken, size -= taken) {
		size_t count = 1;

		taken = run_length(bytes, size);
		if (taken < GLIMPSE_SIZE)
			count = taken = MIN(size, LOG_CONTENTS_MAX);
		memcpy(record.bytes, bytes, count);
		append(&record, code, bytes, taken, count);
	}
}

/* Returns false if the bytes, or some of them, are not mapped. */
static bool
log_if_readable(const uint8_t *bytes, size_t size)
{
	struct record record;

	for (size_t taken; size != 0; bytes += taken, size -= taken) {
		taken = MIN(size, LOG_CONTENTS_MAX);
		if (!sys_peek(record.bytes, bytes, taken))
			return false;
		append(&record, CONTENTS_SEEN, bytes, taken, taken);
	}
	return true;
}

static void
log_exposure(const void *pointer, size_t size)
{
	struct record record;

	append(&record, CONTENTS_EXPOSED, pointer, size, 0);
}

/*
 * The bytes may be beyond the object. Another thread could be writing those,
 * and then an old value might be logged after the store of a new one.
 */
static void
log_glimpse(const uint8_t *pointer)
{
	if (!recording.is_threaded && !log_if_readable(pointer, GLIMPSE_SIZE))
		log_if_readable(
		    pointer, PAGE_MIN - (uintptr_t)pointer % PAGE_MIN);
}

/* While a string is being constructed, its length may be anything. */
static bool
has_true_length(const struct string_object *string)
{
	char end;

	return string->length <= string->capacity &&
	    sys_peek(&end,
		(const void *)((uintptr_t)string->text + string->length), 1) &&
	    end == '\0';
}

/* A long string is only glimpsed, since appending must not take ever longer. */
static void
log_string_object(const struct string_object *string, size_t size)
{
	log_bytes(CONTENTS_SEEN, (const uint8_t *)string, size);
	if ((uintptr_t)string->text - (uintptr_t)string < size)
		return;
	if (string->length >= GLIMPSE_SIZE && has_true_length(string))
		log_exposure(string->text, string->length + 1);
	log_if_readable((const uint8_t *)string->text,
	    MIN(string->length, GLIMPSE_SIZE - 1) + 1);
}

static void
log_pointee(const void *pointer, enum abi_extent extent, size_t size)
{
	if (extent == EXTENT_VARIABLE)
		log_bytes(CONTENTS_SEEN, pointer, size);
	else if (extent == EXTENT_OBJECT)
		log_if_readable(pointer, size);
	else if (extent == EXTENT_STRING_OBJECT)
		log_string_object(pointer, size);
	else if (extent >= EXTENT_ADDED_TO_TREE)
		nodes_log(pointer, extent);
	else if (extent != EXTENT_REACHABLE)
		log_glimpse(pointer);
}

/*
 * All that is exposed comes first, so that it casts no doubt on what is seen.
 */
EXPORT void
__mtcc_state_called(uint64_t callee, size_t count, ...)
{
	if (callee == __mtcc_state_returned.name ||
	    callee == __mtcc_state_returned.address || !is_recording())
		return;
	for (int round = 0; round < 2; round++) {
		va_list list;

		va_start(list, count);
		for (size_t i = 0; i < count; i++) {
			const void *pointer = va_arg(list, const void *);
			uint64_t about = va_arg(list, uint64_t);
			enum abi_extent extent = about % (1 << EXTENT_BITS);

			if ((intptr_t)pointer < LOWEST_POINTER)
				continue;
			if (round == 1)
				log_pointee(
				    pointer, extent, about >> EXTENT_BITS);
			else if (extent == EXTENT_UNKNOWN ||
			    extent == EXTENT_REACHABLE)
				log_exposure(pointer, 0);
		}
		va_end(list);
	}
}

EXPORT void
__mtcc_state_written(const void *bytes, size_t size)
{
	log_bytes(CONTENTS_WRITTEN, bytes, size);
}

EXPORT void
__mtcc_state_seen(const void *bytes, size_t size)
{
	log_bytes(CONTENTS_SEEN, bytes, size);
}

EXPORT void
__mtcc_state_resized(const void *old, const void *block, size_t size)
{
	if (old != NULL && old != block)
		log_bytes(CONTENTS_MOVED, block, size);
}

/* C lets a program call its own main(), with any arguments. */
EXPORT void
__mtcc_state_arguments(const char *const *argv, size_t argc)
{
	static atomic_bool is_done;

	if (argv == NULL || atomic_exchange(&is_done, true))
		return;
	__mtcc_state_seen(argv, (argc + 1) * sizeof(*argv));
	for (size_t i = 0; i < argc; i++)
		__mtcc_state_seen(
		    argv[i], __mtcc_string_size(argv[i], SIZE_MAX));
}
