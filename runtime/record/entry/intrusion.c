#include "entry/intrusion.h"

#include "file/output.h"
#include "state/thread.h"

/* It is never read, so all threads share it. */
static uint8_t discarded[ABI_SLACK];

/* That of the innermost frame outside this thread's intrusion. */
static THREAD_LOCAL uint32_t outer_depth;

static bool
is_within(const uint8_t *cursor, const uint8_t *start, size_t size)
{
	return (uintptr_t)cursor - (uintptr_t)start < size;
}

static bool
is_in_group(const uint8_t *cursor)
{
	const struct stream *stream = self.stream;

	if (stream == NULL || stream == &spare_stream ||
	    !this_process.is_current)
		return false;
	if (is_within(cursor, stream->scratch, sizeof(stream->scratch)))
		return *cursor != 0;
	return stream->saved_end == NULL && stream->start != NULL &&
	    is_within(cursor, stream->start,
		stream->limit + ABI_SLACK - stream->start) &&
	    *cursor != 0;
}

static void
note_intrusion(void)
{
	const struct file_header *header = output_header;

	if (header != NULL && (header->state & FILE_SKIPPED_CALLS) == 0)
		output_set_state(FILE_SKIPPED_CALLS, 0);
}

uint8_t *
intrusion_restart(const uint8_t *cursor, uint32_t point, const uint64_t *frame)
{
	if (!is_within(cursor, discarded, sizeof(discarded))) {
		if (point != 0 || !is_in_group(cursor))
			return NULL;
		outer_depth = TOKEN_DEPTH(__mtcc_thread.token);
		if (!recording.is_paused)
			note_intrusion();
	} else if (point & POINT_HAS_TOKEN) {
		/* A jump or an exception may have left the intrusion. */
		if (TOKEN_DEPTH(*frame) <= outer_depth)
			return NULL;
		__mtcc_thread.token = *frame;
	}
	/* Every check now fails, the interrupted code's next one included. */
	__mtcc_thread.limit = NULL;
	return __mtcc_thread.cursor = discarded;
}

/* The cursor says how much was written, unless a jump has left it stale. */
uint8_t *
scratch_rewind(struct stream *stream, const uint8_t *cursor, uint32_t point)
{
	size_t used = sizeof(stream->scratch);

	if (is_within(cursor, stream->scratch, used) &&
	    !(point & POINT_JUMPED_TO))
		used = cursor - stream->scratch;
	__builtin_memset(stream->scratch, 0, used);
	stream->scratch[0] = TAG_RESTART;
	__mtcc_thread.cursor = stream->scratch;
	return stream->scratch + 1;
}
