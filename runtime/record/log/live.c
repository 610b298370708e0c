#include "log/live.h"

#include <errno.h>
#include <sys/param.h>

#include "file/output.h"
#include "state/settings.h"
#include "state/thread.h"

/*
 * The reader pauses between rounds, which favours large ones, but a small round
 * stays in the processor's cache.
 */
#define UNREAD_MAX (32 * MIB)
#define READER_CHECK_INTERVAL (SECOND / 20)

enum { ROUNDS_IN_UNREAD = 4, SMALL_FILLS = 8 };

struct slot {
	struct buffer *buffer;
	struct thread *thread;
	uint8_t *const *saved_end;
	/* The round that published it as full, or 0. */
	uint32_t round;
	struct slot *next;
};

/*
 * The slots that are open or unread, and two lists of spare ones: small and
 * large.
 */
static struct slot *used, *spare[2];

/*
 * The total size of the full buffers that have not been published, and of those
 * that have not been read.
 */
static uint64_t unpublished, unread;

static uint64_t
unread_max(void)
{
	return settings.limit == 0 ? UNREAD_MAX :
				     MIN(UNREAD_MAX, settings.limit / 4);
}

static struct file_rounds *
rounds(void)
{
	return &output_headers[OUTPUT_OWN]->rounds;
}

/* A cursor is only ever stored between groups, so even a stale one will do. */
static uint32_t
whole_size(const struct slot *slot)
{
	struct chunk *chunk = slot->buffer->chunk;
	uint8_t *end = __atomic_load_n(slot->saved_end, __ATOMIC_ACQUIRE);
	uint32_t settled = __atomic_load_n(&chunk->settled, __ATOMIC_ACQUIRE);
	uintptr_t size;

	if (*(volatile uint8_t *)(chunk + 1) == 0)
		return 0;
	if (end == NULL)
		end = thread_cursor(slot->thread);
	size = (uintptr_t)end - (uintptr_t)(chunk + 1);
	return MAX(
	    chunk->log_size, size < chunk->size ? MAX(size, settled) : settled);
}

static void
reclaim(uint32_t asked)
{
	for (struct slot **link = &used, *slot; (slot = *link) != NULL;) {
		struct chunk *chunk = slot->buffer->chunk;
		struct slot **list =
		    &spare[chunk->size > BUFFER_SMALL + ABI_SLACK];

		if (slot->round == 0 || slot->round >= asked) {
			link = &slot->next;
			continue;
		}
		chunk->sequence = chunk->log_size = chunk->is_full = 0;
		unread -= chunk->size;
		*link = slot->next;
		slot->next = *list;
		*list = slot;
	}
}

static void
publish(uint32_t round)
{
	for (struct slot *slot = used; slot != NULL; slot = slot->next) {
		struct buffer *buffer = slot->buffer;

		if (buffer->state == BUFFER_CLOSED) {
			buffer->chunk->log_size = buffer->log_size;
			buffer->chunk->is_full = true;
			slot->round = round;
		} else if (buffer->state == BUFFER_OPEN) {
			buffer->chunk->log_size = whole_size(slot);
		}
	}
	unpublished = 0;
	output_note_time();
	rounds()->size = output_header->size;
	__atomic_store_n(&rounds()->published, round, __ATOMIC_RELEASE);
	sys_wake(&rounds()->published);
}

/* Gives the reader a round, if it wants one and there is enough for one. */
static uint32_t
serve_reader(void)
{
	uint32_t asked = __atomic_load_n(&rounds()->asked, __ATOMIC_ACQUIRE);

	if (asked == rounds()->published)
		return asked;
	if (unread != unpublished)
		reclaim(asked);
	if (unpublished >= unread_max() / ROUNDS_IN_UNREAD)
		publish(asked);
	return asked;
}

static bool
is_current(const struct buffers *buffers)
{
	return recording.state == RECORDING_STARTED &&
	    buffers->generation == recording.generation;
}

/* The recording is locked, except while this sleeps. */
static bool
await_room(const struct buffers *buffers)
{
	while (is_current(buffers)) {
		uint32_t asked = serve_reader();
		bool is_woken;

		if (unread <= unread_max())
			return true;
		recording_unlock();
		is_woken =
		    sys_wait(&rounds()->asked, asked, READER_CHECK_INTERVAL);
		recording_lock();
		if (!is_woken && is_current(buffers))
			output_has_reader();
	}
	return false;
}

/* Returns one with no buffer if none is spare, or NULL if recording stops. */
static struct slot *
take_slot(const struct buffers *buffers, bool is_large)
{
	struct slot *slot = NULL;

	recording_lock();
	if (await_room(buffers)) {
		if ((slot = spare[is_large]) != NULL)
			spare[is_large] = slot->next;
		else if ((slot = recording_allocate(sizeof(*slot))) == NULL)
			output_fail(-ENOMEM);
	}
	recording_unlock();
	return slot;
}

struct chunk *
live_open(struct buffers *buffers, uint8_t *const *saved_end)
{
	bool is_large =
	    buffers->fills >= SMALL_FILLS && unread_max() >= BUFFER_LARGE;
	struct slot *slot = take_slot(buffers, is_large);

	if (slot == NULL ||
	    (slot->buffer == NULL &&
		(slot->buffer =
			buffer_map(is_large ? BUFFER_LARGE : BUFFER_SMALL,
			    buffers->generation)) == NULL))
		return NULL;
	buffer_clear(slot->buffer);
	slot->buffer->chunk->settled = 0;
	recording_lock();
	*slot = (struct slot){slot->buffer, self.thread, saved_end, 0, used};
	slot->buffer->state = BUFFER_OPEN;
	used = slot;
	recording_unlock();
	buffers->newest = slot->buffer;
	return slot->buffer->chunk;
}

void
live_close(struct buffers *buffers, uint32_t log_size)
{
	struct buffer *buffer = buffers->newest;

	buffers->newest = NULL;
	buffers->fills++;
	recording_lock();
	buffer->log_size = log_size;
	buffer->state = BUFFER_CLOSED;
	unpublished += buffer->chunk->size;
	unread += buffer->chunk->size;
	recording_unlock();
}
