/*
 * Nothing is logged for the purpose. A traced callee logs its entry next, so a
 * call has left traced code if anything else comes next.
 */
#include "replay/external.h"

#include <string.h>

#include "plan/calls.h"
#include "replay/records.h"

enum sequel { SEQUEL_UNKNOWN, SEQUEL_ENTRY, SEQUEL_OTHER };

/* Sets `*id` to the function, if the next thing to happen is an entry. */
static enum sequel
find_sequel(const struct log_reader *log, uint32_t *id)
{
	const uint8_t *at = log->at;

	while (at < log->end && (*at == TAG_STAMP || *at == TAG_STACK) &&
	    record_size(at) <= (size_t)(log->end - at))
		at += record_size(at);
	if (at >= log->end || *at == TAG_GAP)
		return SEQUEL_UNKNOWN;
	if (*at == TAG_RESTART) {
		const struct log_restart *restart = (const void *)at;

		*id = restart->function;
		return restart->group == 0 ? SEQUEL_ENTRY : SEQUEL_OTHER;
	}
	*id = (uint32_t)log_u64(at) >> LOG_NAME_SHIFT;
	return *at >= TAG_ENTRY && *at < TAG_RESTART ? SEQUEL_ENTRY :
						       SEQUEL_OTHER;
}

/* This is slow, but it is needed only where a part of the log ends. */
static bool
has_run(const struct trace *trace, const char *symbol)
{
	for (uint32_t i = 0; i < trace->id_count; i++) {
		const struct image *image =
		    trace_image(trace, trace->first_id + i);

		if (image != NULL &&
		    strcmp(image->function->about.symbol, symbol) == 0)
			return true;
	}
	return false;
}

static bool
is_external(const struct stream *stream, const struct site *call)
{
	const char *callee = call->about.name;
	const struct trace *trace = stream->decoder->trace;
	const struct image *entered;
	uint32_t id;

	switch (find_sequel(&stream->log, &id)) {
	case SEQUEL_UNKNOWN:
		return *callee != '\0' && !has_run(trace, callee);
	case SEQUEL_ENTRY:
		entered = trace_image(trace, id);
		return entered != NULL && is_callback(call, entered->function);
	default:
		return true;
	}
}

void
stream_add_external(struct stream *stream, const struct frame *frame)
{
	const struct site *call = frame->call;

	if (is_external(stream, call) && !call_is_internal(call))
		batch_add(stream->decoder->batch,
		    (struct mt_event){.site = call->index,
			.data = frame->image->id,
			.kind = MT_EXTERNAL});
}
