#include "model/sieve.h"

#include <glib.h>
#include <string.h>

#include "model/extent.h"

enum { USUAL_SHIFT = 6 };

/* What a loop keeps in registers. */
struct mesh {
	uint64_t *touched, *last_lines;
	unsigned shift;
	uint64_t class_mask;
};

void
sieve_reset(struct sieve *sieve, const struct cache_geometry *geometry)
{
	uint64_t sets = geometry->size / geometry->line / geometry->ways;
	uint64_t classes = MIN(sets & -sets, SIEVE_CLASSES);

	sieve->shift = __builtin_ctzll(geometry->line);
	sieve->class_mask = classes - 1;
	/* No line has a number so great. */
	memset(sieve->last_lines, 0xff, classes * sizeof(*sieve->last_lines));
}

static inline struct mesh
mesh_of(struct sieve *sieve, unsigned shift)
{
	return (struct mesh){
	    sieve->touched, sieve->last_lines, shift, sieve->class_mask};
}

/* Has no branch, since no branch would be predicted. */
static inline struct touch *
keep_if_new(struct mesh mesh, struct touch *next, struct touch touch)
{
	uint64_t line = touch.address >> mesh.shift;
	uint64_t *last = &mesh.last_lines[line & mesh.class_mask];
	bool is_new = *last != line;

	*last = line;
	*next = touch;
	mesh.touched[touch.site]++;
	return next + is_new;
}

void
sieve_touch(struct sieve *sieve, struct touch touch)
{
	sieve->next =
	    keep_if_new(mesh_of(sieve, sieve->shift), sieve->next, touch);
}

static inline __attribute__((always_inline)) size_t
run(struct sieve *sieve, unsigned shift, const struct mt_event *events,
    size_t first, size_t end)
{
	const struct mesh mesh = mesh_of(sieve, shift);
	const uint64_t line_size = UINT64_C(1) << shift;
	const struct mt_event *event = &events[first];
	struct touch *next = sieve->next;
	size_t i;

	for (i = first; i < end; i++, event++) {
		struct touch touch = {event->address, event->site, i};
		uint64_t rest = -(touch.address | -line_size);

		if (G_UNLIKELY(!is_access(event)))
			continue;
		if (G_UNLIKELY(event->size > rest)) {
			if (event->size > line_size ||
			    touch.address + rest == 0)
				break;
			next = keep_if_new(mesh, next, touch);
			touch.address += rest;
		}
		next = keep_if_new(mesh, next, touch);
	}
	sieve->next = next;
	return i;
}

size_t
sieve_run(struct sieve *sieve, const struct mt_event *events, size_t first,
    size_t end)
{
	return sieve->shift == USUAL_SHIFT ?
	    run(sieve, USUAL_SHIFT, events, first, end) :
	    run(sieve, sieve->shift, events, first, end);
}
