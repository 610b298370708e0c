#include "entry/control.h"

#include "entry/restart.h"
#include "process/process.h"
#include "state/thread.h"

enum { EARLY_LABELS_SIZE = 4096 };

/* A mark alone starts no trace: the program may have no code that logs. */
static struct {
	atomic_bool is_over;
	size_t size;
	char labels[EARLY_LABELS_SIZE];
} early;

static void
set_paused(bool is_paused)
{
	process_load();
	if (atomic_exchange(&process.is_paused, is_paused) != is_paused)
		process_announce();
}

EXPORT void
mtcc_pause(void)
{
	set_paused(true);
}

EXPORT void
mtcc_resume(void)
{
	set_paused(false);
}

static size_t
label_length(const char *label)
{
	size_t length = 0;

	while (length < LOG_LABEL_MAX - 1 && label[length] != '\0')
		length++;
	return length;
}

static uint8_t *
log_label(uint8_t *at, const char *label)
{
	struct log_mark mark = {TAG_MARK, label_length(label) + 1};
	struct log_stamp stamp = {TAG_STAMP, sys_ticks()};

	at = log_put(at, &stamp, sizeof(stamp));
	at = log_put(at, &mark, sizeof(mark));
	memcpy(at, label, mark.size - 1);
	return at + mark.size;
}

static void
log_parked(struct stream *stream, const char *label)
{
	stream->parked = log_label(stream->parked, label);
	stream_settle(stream, NULL);
}

void
marks_log_early(struct stream *stream)
{
	bool is_first;

	if (early.is_over)
		return;
	process_lock();
	is_first = !atomic_exchange(&early.is_over, true);
	process_unlock();
	for (size_t at = 0; is_first && at < early.size;
	    at += label_length(early.labels + at) + 1) {
		log_parked(stream, early.labels + at);
		if (!stream_make_room(stream, NULL))
			return;
	}
}

static bool
keep_for_later(const char *label)
{
	size_t length = label_length(label);
	bool is_early;

	process_lock();
	is_early = !early.is_over;
	if (is_early && early.size + length < sizeof(early.labels)) {
		memcpy(early.labels + early.size, label, length);
		early.size += length + 1;
	}
	process_unlock();
	return is_early;
}

static void
mark_slowly(void *label)
{
	if (keep_for_later(label))
		return;
	process_start();
	if (self.stream == NULL)
		self.stream = stream_take();
	if (stream_make_room(self.stream, __mtcc_thread.cursor))
		log_parked(self.stream, label);
	thread_force_check();
}

EXPORT void
mtcc_mark(const char *label)
{
	struct stream *stream = self.stream;

	process_load();
	if (process.is_paused || process.state == PROCESS_STOPPED ||
	    thread_is_shared())
		return;
	if (label == NULL)
		label = "";
	if (stream != NULL && stream->parked == NULL && unforked.is_current &&
	    stream_has_room(stream, __mtcc_thread.cursor)) {
		__mtcc_thread.cursor = log_label(__mtcc_thread.cursor, label);
		stream_settle(stream, __mtcc_thread.cursor);
	} else {
		thread_shelter(mark_slowly, (void *)label);
	}
}
