#include "debug_state.h"

#include <string.h>

#include "api/reader.h"

struct mt_state
mt_state_of(const struct mt_process *process)
{
	return ((const struct trace *)process)->state;
}

struct mt_state_site
mt_state_of_site(const struct mt_site *about)
{
	const struct function *function = (const struct function *)about->owner;
	const struct site *site = (const struct site *)about;

	if (function == NULL || site == function_unlogged_exit(function))
		return (struct mt_state_site){0};
	const struct plan_site *row =
	    &function->plan.sites[site - function->sites];

	return (struct mt_state_site){
	    function->plan.declarations, row->declaration, row->state};
}

size_t
mt_state_bytes(const struct mt_batch *batch, const struct mt_event *event,
    const uint8_t **bytes)
{
	const uint8_t *start =
	    ((const struct batch *)batch)->details.items + event->data;
	struct detail detail;

	memcpy(&detail, start, sizeof(detail));
	*bytes = start + sizeof(detail);
	return detail.size;
}

void
mt_state_count_sites(
    struct mt_reader *reader, const bool *is_counted, uint64_t *counts)
{
	mt_drop_repeats(reader, 0, 0, counts);
	reader->batch.is_counted = is_counted;
}
