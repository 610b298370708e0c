/*
 * Lets a traced program control its recording, and define hooks: see mtcc(3).
 */
#ifndef MTCC_H
#define MTCC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A place in the program. There is one for each, so its address is a key. */
struct mtcc_site {
	const char *function, *file;
	const char *block; /* Branch sites: the block's name. */
	unsigned line, column;
	unsigned size; /* Access sites: bytes, or 0 if they vary. */
	bool is_write;
};

enum mtcc_exit { MTCC_RETURN, MTCC_UNWIND, MTCC_LONGJMP, MTCC_NORETURN };

/* `slot` is one word per call, for enter to fill and leave to read. */
typedef void mtcc_enter_hook(const struct mtcc_site *function, uint64_t *slot);
typedef void mtcc_leave_hook(
    const struct mtcc_site *function, enum mtcc_exit how, uint64_t *slot);
typedef void mtcc_access_hook(
    const void *address, const struct mtcc_site *site, size_t size);
typedef void mtcc_branch_hook(
    const struct mtcc_site *from, const struct mtcc_site *to);

enum mtcc_type { MTCC_NO_VALUE, MTCC_INTEGER, MTCC_REAL, MTCC_POINTER };

/* An argument or a result. Cast `integer` to the type that it really has. */
struct mtcc_value {
	enum mtcc_type type;
	__extension__ union {
		int64_t integer;
		double real;
		void *pointer;
	};
};

#ifdef __MTCC__
/* For the hooks of a rule with values=yes. Arguments count from 1. */
struct mtcc_value mtcc_argument(size_t n);
struct mtcc_value mtcc_result(void);

const void *mtcc_site_pc(const struct mtcc_site *site);
void mtcc_pause(void);
void mtcc_resume(void);
void mtcc_mark(const char *label);
void mtcc_alloc(const void *block, size_t size);
void mtcc_free(const void *block);
#else
static __inline__ struct mtcc_value
mtcc_no_value(void)
{
	static struct mtcc_value none;

	return none;
}

#define mtcc_argument(n) ((void)(n), mtcc_no_value())
#define mtcc_result() mtcc_no_value()
#define mtcc_site_pc(site) ((void)(site), (const void *)0)
#define mtcc_pause() ((void)0)
#define mtcc_resume() ((void)0)
#define mtcc_mark(label) ((void)(label))
#define mtcc_alloc(block, size) ((void)(block), (void)(size))
#define mtcc_free(block) ((void)(block))
#endif

#ifdef __cplusplus
}
#endif

#endif
