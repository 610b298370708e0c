#include "debug/timeline/summary.h"

#include <string.h>

#include "state/maps/shadow_memory.h"

#define LINE_SIZE 64

/* A byte's tag is the index of its last event, plus one, above its flags. */
#define TAG_SHIFT 2

struct line {
	uint32_t tags[LINE_SIZE];
	uint8_t bytes[LINE_SIZE];
};

struct maker {
	const struct segment *segment;
	struct shadow_memory *lines;
	GArray *runs, *spans, *streams, *statements;
	GByteArray *bytes;
	uint32_t *epochs; /* By index: how many kept spans are no later. */
};

static inline __attribute__((always_inline)) void
tag_bytes(struct line *line, size_t at, size_t count, uint32_t tag,
    const uint8_t *bytes)
{
	for (size_t i = at; i < at + count; i++)
		line->tags[i] = tag | (line->tags[i] & RUN_WRITTEN);
	if (bytes != NULL)
		memcpy(line->bytes + at, bytes, count);
}

static void
note_bytes(struct maker *maker, const struct step *step, uint32_t index)
{
	uint32_t tag = (index + 1) << TAG_SHIFT |
	    (step->fact != FACT_READ ? RUN_WRITTEN : 0) |
	    (step->fact == FACT_LOST ? RUN_LOST : 0);
	const uint8_t *bytes =
	    step->fact != FACT_LOST ? step_bytes(maker->segment, step) : NULL;

	for (uint64_t done = 0, count; done < step->size; done += count) {
		uint64_t address = step->address + done,
			 at = address % LINE_SIZE;
		struct line *line =
		    shadow_at(maker->lines, address / LINE_SIZE);
		const uint8_t *part = bytes != NULL ? bytes + done : NULL;

		count = MIN(step->size - done, LINE_SIZE - at);
		if (count == 8)
			tag_bytes(line, at, 8, tag, part);
		else if (count == 4)
			tag_bytes(line, at, 4, tag, part);
		else
			tag_bytes(line, at, count, tag, part);
	}
}

static void
note_steps(struct maker *maker)
{
	const struct segment *segment = maker->segment;

	g_autofree bool *is_used = g_new0(bool, segment->frames->len);

	for (uint32_t i = 0; i < segment->step_count; i++) {
		const struct step *step = &segment->steps[i];

		is_used[step->frame] = true;
		if (step_closes(step) &&
		    segment_frame(segment, step->frame)->depth != 0)
			is_used[segment_frame(segment, step->frame)->parent] =
			    true;
		if (step->fact >= FACT_READ && step->fact <= FACT_LOST)
			note_bytes(maker, step, step->id);
	}
	for (size_t word = 0; word < statement_words(segment->replay); word++) {
		for (uint64_t bits = segment->statements[word]; bits != 0;
		    bits &= bits - 1) {
			uint32_t site = 64 * word + __builtin_ctzll(bits);

			g_array_append_val(maker->statements, site);
		}
	}
	g_array_set_size(maker->streams, segment->tops->len);
	for (uint32_t i = 0; i < segment->frames->len; i++) {
		const struct activation *frame = segment_frame(segment, i);
		struct stream_use *use = &g_array_index(
		    maker->streams, struct stream_use, frame->stream);

		if (is_used[i] &&
		    (use->thread == 0 || frame->depth < use->least_depth))
			*use = (struct stream_use){
			    frame->stream, frame->thread, frame->depth};
	}
}

static void
drop_idle_streams(GArray *streams)
{
	struct stream_use *uses = (struct stream_use *)streams->data;
	unsigned kept = 0;

	for (unsigned i = 0; i < streams->len; i++)
		if (uses[i].thread != 0)
			uses[kept++] = uses[i];
	g_array_set_size(streams, kept);
}

static void
add_span(struct maker *maker, struct memory_span span)
{
	struct kept_span kept = {span, 0};

	g_array_append_val(maker->spans, kept);
}

/* The locals of the frames that have come and gone are of no more interest. */
static void
add_open_frames(struct maker *maker, uint32_t number)
{
	const struct replay *replay = maker->segment->replay;

	while (number != NO_INDEX) {
		const struct activation *frame =
		    segment_frame(maker->segment, number);
		const struct mt_function *function =
		    replay->program->sites[frame->site]->owner;

		number = frame->parent;
		if (frame->entry >= maker->segment->count ||
		    frame->address == 0)
			continue;
		for (size_t n = 0; n < function->local_count; n++)
			add_span(maker,
			    (struct memory_span){frame->address +
				    replay->layouts[function->index]
					->offsets[n],
				function->locals[n].size, frame->entry,
				SPAN_FRESH, 0});
	}
}

static int
compare_spans(const void *a, const void *b)
{
	const struct memory_span *x = a, *y = b;

	if (x->address != y->address)
		return x->address < y->address ? -1 : 1;
	if (x->size != y->size)
		return x->size < y->size ? -1 : 1;
	if (x->kind != y->kind)
		return x->kind - y->kind;
	return (x->index > y->index) - (x->index < y->index);
}

/* Of the spans that are alike, only the last is kept. */
static void
keep_spans(struct maker *maker)
{
	const struct segment *segment = maker->segment;
	uint64_t reach = 0;
	unsigned kept = 0;

	for (unsigned i = 0; i < segment->spans->len; i++)
		add_span(maker,
		    g_array_index(segment->spans, struct memory_span, i));
	for (unsigned i = 0; i < segment->tops->len; i++)
		add_open_frames(
		    maker, g_array_index(segment->tops, uint32_t, i));
	g_array_sort(maker->spans, compare_spans);
	struct kept_span *all = (struct kept_span *)maker->spans->data;

	for (unsigned i = 0; i < maker->spans->len; i++) {
		struct memory_span span = all[i].span;

		if (i + 1 < maker->spans->len &&
		    all[i + 1].span.address == span.address &&
		    all[i + 1].span.size == span.size &&
		    all[i + 1].span.kind == span.kind)
			continue;
		reach = MAX(reach, span.address + span.size);
		all[kept++] = (struct kept_span){span, reach};
		maker->epochs[span.index]++;
	}
	g_array_set_size(maker->spans, kept);
	for (uint32_t i = 1; i < segment->count; i++)
		maker->epochs[i] += maker->epochs[i - 1];
}

static void
add_bytes(struct maker *maker, uint64_t address, uint32_t tag,
    const uint8_t *bytes, size_t count)
{
	struct run run = {address, maker->bytes->len, (tag >> TAG_SHIFT) - 1,
	    tag % (1 << TAG_SHIFT)};
	const struct run *last = maker->runs->len == 0 ?
	    NULL :
	    &g_array_index(maker->runs, struct run, maker->runs->len - 1);

	if (last == NULL ||
	    last->address + (run.offset - last->offset) != address ||
	    last->flags != run.flags ||
	    maker->epochs[last->index] != maker->epochs[run.index])
		g_array_append_val(maker->runs, run);
	g_byte_array_append(maker->bytes, bytes, count);
}

static int
compare_pages(const void *a, const void *b)
{
	uint64_t x = ((const struct shadow_page *)a)->number;
	uint64_t y = ((const struct shadow_page *)b)->number;

	return (x > y) - (x < y);
}

static void
make_runs(struct maker *maker)
{
	g_autoptr(GArray) pages = g_array_copy(maker->lines->pages);

	g_array_sort(pages, compare_pages);
	for (unsigned i = 0; i < pages->len; i++) {
		struct shadow_page page =
		    g_array_index(pages, struct shadow_page, i);
		const struct line *line = (const struct line *)page.records;

		for (size_t at = 0, end; at < LINE_SIZE; at = end) {
			for (end = at + 1; end < LINE_SIZE &&
			    line->tags[end] == line->tags[at];)
				end++;
			if (line->tags[at] != 0)
				add_bytes(maker, page.number * LINE_SIZE + at,
				    line->tags[at], line->bytes + at, end - at);
		}
	}
	struct run last = {UINT64_MAX, maker->bytes->len, 0, 0};

	g_array_append_val(maker->runs, last);
}

void
summary_move(struct summary *summary, const void *block)
{
	summary->runs = block;
	summary->spans = (const void *)(summary->runs + summary->run_count + 1);
	summary->streams = (const void *)(summary->spans + summary->span_count);
	summary->statements =
	    (const void *)(summary->streams + summary->stream_count);
	summary->bytes =
	    (const void *)(summary->statements + summary->statement_count);
}

static struct summary
pack(const struct maker *maker)
{
	GArray *const arrays[] = {
	    maker->runs, maker->spans, maker->streams, maker->statements};
	struct summary summary = {.run_count = maker->runs->len - 1,
	    .span_count = maker->spans->len,
	    .stream_count = maker->streams->len,
	    .statement_count = maker->statements->len,
	    .handed_index = NO_INDEX};
	GByteArray *block = g_byte_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
		g_byte_array_append(block, (const uint8_t *)arrays[i]->data,
		    arrays[i]->len * g_array_get_element_size(arrays[i]));
		g_array_unref(arrays[i]);
	}
	g_byte_array_append(block, maker->bytes->data, maker->bytes->len);
	summary.size = block->len;
	summary_move(&summary, g_memdup2(block->data, block->len));
	g_byte_array_unref(block);
	return summary;
}

struct summary
summary_make(const struct segment *segment)
{
	g_autofree uint32_t *epochs = g_new0(uint32_t, segment->count);
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	struct maker maker = {segment, shadow_new(sizeof(struct line), 0),
	    g_array_new(false, false, sizeof(struct run)),
	    g_array_new(false, false, sizeof(struct kept_span)),
	    g_array_new(false, true, sizeof(struct stream_use)),
	    g_array_new(false, false, sizeof(uint32_t)), bytes, epochs};

	note_steps(&maker);
	drop_idle_streams(maker.streams);
	keep_spans(&maker);
	make_runs(&maker);
	shadow_free(maker.lines);
	struct summary summary = pack(&maker);

	for (unsigned i = 0; i < segment->spans->len; i++) {
		const struct memory_span *span =
		    &g_array_index(segment->spans, struct memory_span, i);

		if (span->kind == SPAN_HANDED)
			summary.handed_index = span->index;
	}
	return summary;
}

const struct run *
summary_first_run(const struct summary *summary, uint64_t address)
{
	size_t low = 0, high = summary->run_count;

	while (low < high) {
		const struct run *middle = &summary->runs[(low + high) / 2];

		if (middle->address + run_size(middle) <= address)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	return &summary->runs[low];
}

const struct kept_span *
summary_next_span(const struct summary *summary,
    const struct kept_span *previous, uint64_t address, uint64_t size)
{
	size_t low = 0, high = summary->span_count;

	if (previous != NULL)
		low = high = previous - summary->spans;
	while (low < high) {
		uint64_t start = summary->spans[(low + high) / 2].span.address;

		if (start < address || start - address < size)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	while (low > 0 && summary->spans[low - 1].reach > address) {
		const struct memory_span *span = &summary->spans[--low].span;

		if (ranges_overlap(span->address, span->size, address, size))
			return &summary->spans[low];
	}
	return NULL;
}

bool
summary_writes(const struct summary *summary, uint64_t address, uint64_t size)
{
	const struct run *end = summary->runs + summary->run_count;
	const struct kept_span *kept = NULL;

	for (const struct run *run = summary_first_run(summary, address);
	    run < end &&
	    ranges_overlap(run->address, run_size(run), address, size);
	    run++)
		if (run->flags & RUN_WRITTEN)
			return true;
	while ((kept = summary_next_span(summary, kept, address, size)) != NULL)
		if (kept->span.kind == SPAN_FILLED ||
		    kept->span.kind == SPAN_LOST)
			return true;
	return false;
}
