#include "debug/timeline/outline.h"

#include "debug/timeline/segment.h"

#define USES(use) (1u << (use))

void
outline_free(struct outline *outline)
{
	g_array_unref(outline->patches);
	g_array_unref(outline->areas);
	g_array_unref(outline->streams);
	g_array_unref(outline->statements);
	g_free(outline);
}

size_t
outline_size(const struct outline *outline)
{
	return outline->patches->len * sizeof(struct patch) +
	    outline->areas->len * sizeof(struct area) +
	    outline->streams->len * sizeof(struct stream_use) +
	    outline->statements->len * sizeof(uint32_t);
}

static bool
has_cells(const GArray *patches, uint64_t address, uint64_t last, unsigned uses)
{
	const struct patch *all = (const struct patch *)patches->data;
	size_t low = 0, high = patches->len;

	while (low < high) {
		if (all[(low + high) / 2].number < address / PATCH_SIZE)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	for (; low < patches->len && all[low].number <= last / PATCH_SIZE;
	    low++) {
		uint64_t start = all[low].number * PATCH_SIZE;
		uint64_t wanted = cells_between(
		    MAX(address, start), MIN(last, start + PATCH_SIZE - 1));

		for (enum memory_use use = 0; use < USE_COUNT; use++)
			if ((uses & USES(use)) != 0 &&
			    (all[low].cells[use] & wanted) != 0)
				return true;
	}
	return false;
}

/* Bound variables are not outlined, so any stretch may have them. */
static bool
has_use(const struct outline *outline, uint64_t address, uint64_t size,
    unsigned uses)
{
	if (!is_real_memory(address) || !is_real_memory(size))
		return true;
	for (unsigned i = 0; i < outline->areas->len; i++) {
		struct area area =
		    g_array_index(outline->areas, struct area, i);

		if ((uses & USES(area.use)) != 0 &&
		    ranges_overlap(area.address, area.size, address, size))
			return true;
	}
	return has_cells(
	    outline->patches, address, address + MAX(size, 1) - 1, uses);
}

bool
outline_touches(const struct outline *outline, uint64_t address, uint64_t size)
{
	return has_use(outline, address, size, ~USES(USE_REDUNDANT_LOAD));
}

bool
outline_reads(const struct outline *outline, uint64_t address, uint64_t size)
{
	return has_use(outline, address, size,
	    USES(USE_LOAD) | USES(USE_REDUNDANT_LOAD) | USES(USE_FRAME));
}

bool
outline_writes(const struct outline *outline, uint64_t address, uint64_t size)
{
	return has_use(
	    outline, address, size, USES(USE_STORE) | USES(USE_FRAME));
}

bool
outline_has_object_event(
    const struct outline *outline, uint64_t address, uint64_t size)
{
	return has_use(
	    outline, address, size, USES(USE_OBJECT_EVENT) | USES(USE_FRAME));
}
