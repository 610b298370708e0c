/* Each comment gives the offset and size of the access on its line. */
#include <arm_neon.h>
#include <stdio.h>
#include <sys/stat.h>

static _Alignas(64) uint8_t area[256];

/* The compiler must not know what is there. */
static uint8_t *volatile start = area;

int
main(void)
{
	uint8_t *at = start;
	uint32_t *words = (uint32_t *)at;

	printf("%p\n", (void *)at);
	uint8x16x3_t rgb = vld3q_u8(at + 1);	     /* => load:1/48 */
	vst3q_u8(at + 64, rgb);			     /* => store:64/48 */
	uint32x2x2_t pair = vld2_dup_u32(words + 2); /* => load:8/8 */
	pair = vld2_lane_u32(words + 5, pair, 1);    /* => load:20/8 */
	vst2_lane_u32(words + 8, pair, 0);	     /* => store:32/8 */
	vst1q_u8_x4(
	    at + 128, vld1q_u8_x4(at + 2)); /* => load:2/64 store:128/64 */
	uint32_t old = __builtin_arm_ldrex(words + 3); /* => load:12/4 */
	__builtin_arm_clrex();
	int failed =
	    __builtin_arm_strex(old, words + 3); /* It stores nothing. */

	return !failed + fstat(1, (struct stat *)at); /* => store:0/128 */
}
