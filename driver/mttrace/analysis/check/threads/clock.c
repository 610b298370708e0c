#include "analysis/check/threads/clock.h"

#include <glib.h>
#include <string.h>

void
clock_grow(struct clock *clock, uint32_t length)
{
	if (length <= clock->length)
		return;
	clock->epochs = g_renew(uint32_t, clock->epochs, length);
	memset(clock->epochs + clock->length, 0,
	    (length - clock->length) * sizeof(uint32_t));
	clock->length = length;
}

void
clock_join(struct clock *to, const struct clock *from)
{
	clock_grow(to, from->length);
	for (uint32_t i = 0; i < from->length; i++)
		to->epochs[i] = MAX(to->epochs[i], from->epochs[i]);
}

bool
clock_covers_all(const struct clock *clock, const struct clock *other)
{
	for (uint32_t i = 0; i < other->length; i++)
		if (other->epochs[i] != 0 &&
		    !clock_covers(clock, i, other->epochs[i]))
			return false;
	return true;
}

void
clock_clear(struct clock *clock)
{
	g_clear_pointer(&clock->epochs, g_free);
	clock->length = 0;
}
