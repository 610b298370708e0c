#include "debug/timeline/replay.h"

#include <stdatomic.h>

#include "base/message.h"

#define SCALAR_SIZE_MAX 16

/* An array is no plain local, because an access to it may run past its end. */
static bool
uses_plain_local(const struct mt_site *site)
{
	return site->event_kind <= MT_STORE && site->provenance == MT_PRIVATE &&
	    site->local != NULL && site->local->type == NULL &&
	    site->local->size <= SCALAR_SIZE_MAX;
}

void
replay_init(struct replay *replay, const struct mt_program *program,
    const struct mt_process *process, const struct symbols *symbols)
{
	*replay = (struct replay){program, process, symbols,
	    g_malloc0_n(program->function_count, sizeof(*replay->layouts)),
	    g_new0(bool, program->function_count),
	    g_new(bool, program->site_count), g_new(bool, program->site_count)};
	for (size_t i = 0; i < program->site_count; i++) {
		const struct mt_site *site = program->sites[i];

		replay->is_redundant[i] = site->event_kind == MT_LOAD &&
		    process->complete && (site->provenance & MT_PRIVATE) != 0;
		replay->is_counted[i] =
		    site->event_kind == MT_STATEMENT || uses_plain_local(site);
		if (site->event_kind == MT_BINDING)
			replay->has_bindings[site->owner->index] = true;
	}
}

void
replay_clear(struct replay *replay)
{
	for (size_t i = 0; i < replay->program->function_count; i++)
		g_free(replay->layouts[i]);
	g_free((void *)replay->layouts);
	g_free(replay->has_bindings);
	g_free(replay->is_redundant);
	g_free(replay->is_counted);
}

const struct frame_layout *
replay_layout(const struct replay *replay, const struct mt_function *function,
    const struct mt_batch *batch, const struct mt_event *event)
{
	struct frame_layout *layout = replay->layouts[function->index],
			    *none = NULL;

	if (layout != NULL || event->address == 0)
		return layout;
	layout =
	    g_malloc(sizeof(*layout) + function->local_count * sizeof(int64_t));
	layout->low = INT32_MAX;
	layout->high = INT32_MIN;
	for (size_t n = 0; n < function->local_count; n++) {
		int64_t offset = (int32_t)(mt_local_address(batch, event, n) -
		    event->address);

		layout->offsets[n] = offset;
		layout->low = MIN(layout->low, offset);
		layout->high = MAX(layout->high,
		    offset + (int64_t)MIN(function->locals[n].size, INT32_MAX));
	}
	if (!atomic_compare_exchange_strong(
		&replay->layouts[function->index], &none, layout))
		g_free(layout);
	return replay->layouts[function->index];
}

bool
next_batch(struct mt_reader *cursor, const struct mt_batch **batch)
{
	int result = mt_next(cursor, batch);

	if (result == -1)
		fail("%s", mt_error(cursor));
	return result == 1;
}
