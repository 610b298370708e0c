#include "debug/timeline/segment.h"

#include <string.h>

/* The addresses of bound variables lie above all real ones. */
#define BOUND_IN_FRAME (UINT64_C(1) << 63)
#define BOUND_IN_THREAD (UINT64_C(1) << 62)
#define BOUND_FRAME_BITS 21
#define BOUND_STREAM_SHIFT 45
#define BOUND_VALUE_BITS 5

#define EXPOSED_BYTES_MAX (UINT64_C(1) << 40)

static uint64_t
bound_frame_address(uint32_t stream, uint32_t depth)
{
	return BOUND_IN_FRAME | (uint64_t)stream << BOUND_STREAM_SHIFT |
	    (uint64_t)(depth & INDEX_MASK) << BOUND_FRAME_BITS;
}

uint64_t
bound_address(const struct declaration *variable, uint32_t thread,
    uint32_t stream, uint32_t depth)
{
	if (variable->flags & DECLARED_THREAD_LOCAL)
		return BOUND_IN_THREAD | (uint64_t)thread << 40 |
		    (uint64_t)g_str_hash(variable->name) << BOUND_VALUE_BITS;
	return bound_frame_address(stream, depth) +
	    (variable->value << BOUND_VALUE_BITS) % (1 << BOUND_FRAME_BITS);
}

struct segment *
segment_new(const struct replay *replay, bool is_brief)
{
	struct segment *segment = g_rc_box_new0(struct segment);

	segment->replay = replay;
	segment->is_brief = is_brief;
	if (is_brief)
		segment->statements = g_new0(uint64_t, statement_words(replay));
	segment->frames = g_array_new(false, false, sizeof(struct activation));
	segment->tops = g_array_new(false, false, sizeof(uint32_t));
	segment->first_tops = g_array_new(false, false, sizeof(uint32_t));
	segment->spans = g_array_new(false, false, sizeof(struct memory_span));
	segment->unseen = g_array_new(false, false, sizeof(uint32_t));
	segment->data = g_byte_array_new();
	return segment;
}

static void
clear_segment(void *data)
{
	struct segment *segment = data;

	if (segment->index != NULL)
		segment->free_index(segment->index);
	g_free(segment->steps);
	g_free(segment->statements);
	g_array_unref(segment->frames);
	g_array_unref(segment->tops);
	g_array_unref(segment->first_tops);
	g_array_unref(segment->spans);
	g_array_unref(segment->unseen);
	g_byte_array_unref(segment->data);
}

void
segment_release(struct segment *segment)
{
	g_rc_box_release_full(segment, clear_segment);
}

static uint32_t
add_frame(GArray *frames, struct activation frame)
{
	g_array_append_val(frames, frame);
	return frames->len - 1;
}

/* A stack is copied from its top, so each frame's parent is the next. */
void
segment_continue(struct segment *segment)
{
	g_autoptr(GArray) old = segment->frames;

	segment->frames = g_array_sized_new(
	    false, false, sizeof(struct activation), old->len);
	for (unsigned stream = 0; stream < segment->tops->len; stream++) {
		uint32_t *top = &g_array_index(segment->tops, uint32_t, stream);
		uint32_t next = *top;

		if (next != NO_INDEX)
			*top = segment->frames->len;
		while (next != NO_INDEX) {
			struct activation frame =
			    g_array_index(old, struct activation, next);

			next = frame.parent;
			frame.entry = NO_INDEX;
			if (next != NO_INDEX)
				frame.parent = segment->frames->len + 1;
			add_frame(segment->frames, frame);
		}
	}
	segment->count = segment->step_count = 0;
	memset(segment->statements, 0,
	    statement_words(segment->replay) * sizeof(uint64_t));
	g_array_set_size(segment->spans, 0);
	g_array_set_size(segment->unseen, 0);
	g_byte_array_set_size(segment->data, 0);
}

static uint32_t *
top_of(struct segment *segment, const struct mt_batch *batch)
{
	static const uint32_t none = NO_INDEX;

	while (segment->tops->len <= batch->stream)
		g_array_append_val(segment->tops, none);
	uint32_t *top = &g_array_index(segment->tops, uint32_t, batch->stream);

	if (*top == NO_INDEX)
		*top = add_frame(segment->frames,
		    (struct activation){.parent = NO_INDEX,
			.stream = batch->stream,
			.thread = batch->thread,
			.entry = NO_INDEX});
	return top;
}

static void
add_span(struct segment *segment, enum span_kind kind, uint64_t address,
    uint64_t size, uint8_t fill)
{
	struct memory_span span = {address, MIN(size, UINT64_MAX - address),
	    segment->count, kind, fill};

	g_array_append_val(segment->spans, span);
}

static const struct frame_layout *
push_frame(struct segment *segment, uint32_t *top, const struct mt_batch *batch,
    const struct mt_event *event)
{
	const struct mt_function *function =
	    segment->replay->program->sites[event->site]->owner;

	*top = add_frame(segment->frames,
	    (struct activation){event->address, *top,
		segment_frame(segment, *top)->depth + 1, event->site,
		event->caller, batch->stream, batch->thread,
		event->kind == MT_ENTER ? segment->count : NO_INDEX});
	return replay_layout(segment->replay, function, batch, event);
}

static void
pop_frame(const struct segment *segment, uint32_t *top)
{
	if (segment_frame(segment, *top)->parent != NO_INDEX)
		*top = segment_frame(segment, *top)->parent;
}

static void
open_frame(struct segment *segment, struct step *step, uint32_t *top,
    const struct mt_batch *batch, const struct mt_event *event)
{
	const struct replay *replay = segment->replay;
	const struct frame_layout *layout =
	    push_frame(segment, top, batch, event);

	step->frame = *top;
	if (replay->has_bindings[replay->program->sites[step->site]
		    ->owner->index])
		add_span(segment, SPAN_FRESH,
		    bound_frame_address(
			batch->stream, segment_frame(segment, *top)->depth),
		    1 << BOUND_FRAME_BITS, 0);
	if (event->kind != MT_ENTER || layout == NULL ||
	    layout->low >= layout->high)
		return;
	step->address = event->address + layout->low;
	step->size = layout->high - layout->low;
	if (step->size <= FACT_BYTES_MAX)
		step->fact = FACT_FRESH;
	else
		add_span(segment, SPAN_FRESH, step->address, step->size, 0);
}

static void
keep_bytes(
    struct segment *segment, struct step *step, const void *bytes, size_t size)
{
	step->size = size;
	if (size == sizeof(uint64_t)) {
		memcpy(step->bytes, bytes, sizeof(uint64_t));
	} else if (size == sizeof(uint32_t)) {
		memcpy(step->bytes, bytes, sizeof(uint32_t));
	} else if (size < sizeof(step->bytes)) {
		memcpy(step->bytes, bytes, size);
	} else {
		step->offset = segment->data->len;
		g_byte_array_append(segment->data, bytes, size);
	}
}

static void
lose_bytes(struct segment *segment, struct step *step)
{
	step->fact = step->size <= FACT_BYTES_MAX ? FACT_LOST : FACT_SPAN;
	if (step->fact == FACT_SPAN)
		add_span(segment, SPAN_LOST, step->address, step->size, 0);
}

static void
add_access(struct segment *segment, struct step *step,
    const struct mt_batch *batch, const struct mt_event *event)
{
	const struct replay *replay = segment->replay;
	struct mt_value value;

	if (mt_result(batch, event, &value) && value.size == step->size &&
	    value.size <= FACT_BYTES_MAX) {
		step->fact = step->kind == MT_LOAD ? FACT_READ : FACT_WRITTEN;
		step->value_class = value.element_class;
		keep_bytes(segment, step, value.bytes, value.size);
	} else if (step->kind == MT_STORE && (step->flags & MT_FAULTED) == 0 &&
	    (replay->symbols->sites[step->site].state & STORE_IS_FOLLOWED) ==
		0) {
		lose_bytes(segment, step);
	}
}

static void
add_contents(struct segment *segment, struct step *step,
    const struct mt_batch *batch, const struct mt_event *event)
{
	const uint8_t *bytes;
	size_t count = mt_state_bytes(batch, event, &bytes);

	if (count == 0) {
		/* Earlier recorders took the length of a half-made string. */
		if (step->size >= EXPOSED_BYTES_MAX)
			return;
		add_span(segment, step->size != 0 ? SPAN_EXPOSED : SPAN_HANDED,
		    step->address, MAX(step->size, 1), 0);
	} else if (count == step->size) {
		step->fact = FACT_WRITTEN;
		keep_bytes(segment, step, bytes, count);
	} else {
		step->fact = FACT_SPAN;
		add_span(
		    segment, SPAN_FILLED, step->address, step->size, *bytes);
	}
}

static void
add_binding(struct segment *segment, struct step *step)
{
	const struct site_symbols *site =
	    &segment->replay->symbols->sites[step->site];
	const struct activation *frame = segment_frame(segment, step->frame);
	struct bound_value bound = {step->address, step->size, site->state};

	if (site->declaration == NULL)
		return;
	if ((site->state & BINDS_ADDRESS) != 0 && bound.size != 0)
		add_span(segment, SPAN_FRESH, bound.number, bound.size, 0);
	step->fact = FACT_WRITTEN;
	step->address = bound_address(
	    site->declaration, frame->thread, frame->stream, frame->depth);
	keep_bytes(segment, step, &bound, sizeof(bound));
}

/* The free is the first half of a realloc() that did not move the block. */
static bool
undo_free(struct segment *segment, const struct step *step)
{
	GArray *spans = segment->spans;
	const struct memory_span *last = spans->len == 0 ?
	    NULL :
	    &g_array_index(spans, struct memory_span, spans->len - 1);

	if (last == NULL || last->address != step->address ||
	    last->index + 1 != segment->count || step[-1].kind != MT_FREE ||
	    step[-1].frame != step->frame)
		return false;
	g_array_set_size(spans, spans->len - 1);
	return true;
}

static void
add_block(struct segment *segment, const struct step *step)
{
	const struct mt_site *site =
	    segment->replay->program->sites[step->site];
	enum span_kind kind =
	    site->effects & MT_ZEROED ? SPAN_ZEROED : SPAN_FRESH;

	/* The free of a resize may be the last event of the segment before. */
	if ((site->effects & (MT_RESIZES | MT_INNER)) != 0 &&
	    (segment->count == 0 || undo_free(segment, step)))
		kind = SPAN_KEPT;
	/* The program's own allocator may have written the block. */
	if (site->family == MT_POOL || site->family == MT_DECLARED)
		kind = SPAN_KEPT;
	add_span(segment, kind, step->address, step->size, 0);
	if (site->family == MT_MAPPING ||
	    (site->effects & (MT_INNER | MT_USED_INSIDE)) != 0)
		add_span(segment, SPAN_EXPOSED, step->address, step->size, 0);
}

/* A copy in which the program died may have written any of its bytes. */
static void
doubt_last_copy(struct segment *segment, uint32_t frame)
{
	for (uint32_t i = segment->step_count; i-- > 0;) {
		const struct step *step = &segment->steps[i];

		if (step->frame != frame)
			continue;
		if (step->kind == MT_CONTENTS)
			return;
		if (step->kind == MT_STORE && step->fact == FACT_NONE)
			add_span(segment, SPAN_EXPOSED, step->address,
			    step->size, 0);
	}
}

static void
add_rare_event(struct segment *segment, struct step *step,
    const struct mt_batch *batch, const struct mt_event *event)
{
	g_array_append_val(segment->unseen, segment->count);
	if (step->kind == MT_CONTENTS)
		add_contents(segment, step, batch, event);
	else if (step->kind == MT_ALLOC)
		add_block(segment, step);
	else if (step->kind == MT_FREE)
		add_span(segment, SPAN_HANDED, step->address, 1, 0);
	else if (step->kind == MT_GAP)
		add_span(segment, SPAN_EXPOSED, 0, BOUND_IN_THREAD, 0);
	else if (step->kind == MT_SIGNAL)
		doubt_last_copy(segment, step->frame);
}

static void
add_event(struct segment *segment, uint32_t *top, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct step *step = &segment->steps[segment->step_count];
	struct mt_value result;

	*step = (struct step){.address = event->address,
	    .size = event->size,
	    .id =
		segment->is_brief ? segment->count : mt_event_id(batch, event),
	    .site = event->site,
	    .frame = *top,
	    .kind = event->kind,
	    .flags = event->flags,
	    .code = event->code};
	if (step->kind == MT_LOAD || step->kind == MT_STORE) {
		add_access(segment, step, batch, event);
	} else if (step_opens(step)) {
		open_frame(segment, step, top, batch, event);
	} else if (step_closes(step)) {
		step->size = 0;
		if (!segment->is_brief && mt_result(batch, event, &result))
			keep_bytes(segment, step, result.bytes, result.size);
		pop_frame(segment, top);
	} else if (step->kind == MT_BINDING) {
		add_binding(segment, step);
	} else if (step->kind != MT_STATEMENT) {
		add_rare_event(segment, step, batch, event);
	}
	segment->count++;
	segment->step_count++;
}

/* The first event always has a step, which shows that its frame ran. */
static void
add_briefly(struct segment *segment, uint32_t *top,
    const struct mt_batch *batch, size_t count)
{
	const bool *is_redundant = segment->replay->is_redundant;
	const struct mt_event *events = batch->events;
	uint64_t *statements = segment->statements;
	uint32_t first = segment->count;

	for (size_t i = 0; i < count; i++) {
		uint32_t site = events[i].site;
		bool is_statement = events[i].kind == MT_STATEMENT;

		statements[site / 64] |= (uint64_t)is_statement << site % 64;
		if ((is_statement | is_redundant[site]) && i != 0)
			continue;
		segment->count = first + i;
		add_event(segment, top, batch, &events[i]);
	}
	segment->count = first + count;
}

void
segment_add(struct segment *segment, const struct mt_batch *batch)
{
	uint32_t *top = top_of(segment, batch);
	size_t count = MIN(batch->count, INDEX_MASK - 1 - segment->count);

	if (batch->is_open_frames) {
		for (size_t i = 0; i < batch->count; i++) {
			if (batch->events[i].kind == MT_PUSH)
				push_frame(
				    segment, top, batch, &batch->events[i]);
			else
				pop_frame(segment, top);
		}
		return;
	}
	if (segment->count == 0)
		g_array_append_vals(g_array_set_size(segment->first_tops, 0),
		    segment->tops->data, segment->tops->len);
	if (segment->step_count + count > segment->capacity) {
		segment->capacity = 2 * (segment->step_count + count);
		segment->steps =
		    g_renew(struct step, segment->steps, segment->capacity);
	}
	if (segment->is_brief)
		add_briefly(segment, top, batch, count);
	else
		for (size_t i = 0; i < count; i++)
			add_event(segment, top, batch, &batch->events[i]);
}
