#include "analysis/cache/repeat_filter.h"

#include <glib.h>
#include <string.h>

#include "state/extent.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum { USUAL_SHIFT = 6, BLOCK = 64 };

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

/* Counts a touch, and returns whether it matters. */
static ALWAYS_INLINE bool
note(struct mesh mesh, uint64_t address, uint32_t site)
{
	uint64_t line = address >> mesh.shift;
	uint64_t *last = &mesh.last_lines[line & mesh.class_mask];
	bool is_new = *last != line;

	*last = line;
	mesh.touched[site]++;
	return is_new;
}

void
sieve_touch(struct sieve *sieve, struct touch touch)
{
	if (note(mesh_of(sieve, sieve->shift), touch.address, touch.site))
		*sieve->next++ = touch;
}

static ALWAYS_INLINE uint64_t
rest_of_line(struct mesh mesh, uint64_t address)
{
	return -(address | UINT64_MAX << mesh.shift);
}

/*
 * Notes up to BLOCK events, and returns how many. `marks` gets a bit for each
 * that matters, from the lowest. No branch on that would be predicted, and to
 * keep each touch at once would make every step wait for the one before.
 */
static ALWAYS_INLINE size_t
mark(struct mesh mesh, const struct mt_event *events, size_t count,
    uint64_t *marks)
{
	const struct mt_event *event = events;
	uint64_t bits = 0;

	for (; event != events + count; event++) {
		uint64_t address = event->address;
		uint64_t rest = rest_of_line(mesh, address);

		if (G_UNLIKELY(!is_access(event))) {
			bits *= 2;
		} else if (G_LIKELY(event->size <= rest)) {
			bits = bits * 2 + note(mesh, address, event->site);
		} else if ((event->size - 1) >> mesh.shift == 0 &&
		    address + rest != 0) {
			bits = bits * 2 + note(mesh, address, event->site);
			bits |= note(mesh, address + rest, event->site);
		} else {
			break;
		}
	}
	count = event - events;
	*marks = __builtin_bitreverse64(bits) >> (BLOCK - count) % BLOCK;
	return count;
}

static ALWAYS_INLINE struct touch *
keep(struct mesh mesh, const struct mt_event *events, size_t first,
    uint64_t marks, struct touch *next)
{
	for (; marks != 0; marks &= marks - 1) {
		size_t i = first + __builtin_ctzll(marks);
		struct touch touch = {events[i].address, events[i].site, i};
		uint64_t rest = rest_of_line(mesh, touch.address);

		*next++ = touch;
		if (G_UNLIKELY(events[i].size > rest)) {
			touch.address += rest;
			*next++ = touch;
		}
	}
	return next;
}

static ALWAYS_INLINE size_t
run(struct sieve *sieve, unsigned shift, const struct mt_event *events,
    size_t first, size_t end)
{
	const struct mesh mesh = mesh_of(sieve, shift);
	size_t count;

	do {
		uint64_t marks;

		count =
		    mark(mesh, &events[first], MIN(end - first, BLOCK), &marks);
		sieve->next = keep(mesh, events, first, marks, sieve->next);
		first += count;
	} while (count == BLOCK);
	return first;
}

size_t
sieve_run(struct sieve *sieve, const struct mt_event *events, size_t first,
    size_t end)
{
	return sieve->shift == USUAL_SHIFT ?
	    run(sieve, USUAL_SHIFT, events, first, end) :
	    run(sieve, sieve->shift, events, first, end);
}
