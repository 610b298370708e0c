#include "analysis/cache/causes.h"

#include "state/maps/shadow_memory.h"

#define PAGE_SHIFT 8

enum history { NEVER_TOUCHED, TOUCHED, INVALIDATED };

struct causes {
	struct level associative;
	struct shadow_memory *histories; /* A byte for each line. */
};

struct causes *
causes_new(const struct cache_geometry *geometry)
{
	struct causes *causes = g_new(struct causes, 1);

	causes->associative = level_new(&(struct cache_geometry){
	    geometry->size, geometry->size / geometry->line, geometry->line});
	causes->histories = shadow_new(sizeof(uint8_t), PAGE_SHIFT);
	return causes;
}

void
causes_free(struct causes *causes)
{
	level_clear(&causes->associative);
	shadow_free(causes->histories);
	g_free(causes);
}

static uint8_t *
history_of(struct causes *causes, uint64_t address)
{
	return shadow_at(
	    causes->histories, address >> causes->associative.shift);
}

enum miss_cause
causes_touch(struct causes *causes, uint64_t address)
{
	static const enum miss_cause by_history[] = {
	    [NEVER_TOUCHED] = CAUSE_FIRST_TOUCH,
	    [TOUCHED] = CAUSE_CAPACITY,
	    [INVALIDATED] = CAUSE_INVALIDATION};
	uint8_t *history, before;

	if (level_touch(&causes->associative, address))
		return CAUSE_CONFLICT;
	history = history_of(causes, address);
	before = *history;
	*history = TOUCHED;
	return by_history[before];
}

void
causes_invalidate(struct causes *causes, uint64_t address)
{
	level_remove(&causes->associative, address);
	*history_of(causes, address) = INVALIDATED;
}
