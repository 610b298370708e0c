/*
 * Packs and unpacks a sample of a trace's log with each codec, and prints the
 * ratio and the gigabytes of log for each second of CPU time.
 */
#include <err.h>
#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zstd.h>

#include "codec/pack.h"
#include "codec/unpack.h"

enum { PARTS_MAX = 128, ROUNDS = 5 };

struct part {
	struct chunk head;
	uint8_t log[PACK_LOG_MAX + 64];
};

struct codec {
	const char *name;
	int level;
	size_t (*pack)(int level, size_t size);
	void (*unpack)(size_t packed_size, size_t size);
};

static struct part parts[PARTS_MAX], input;
static size_t part_count;
static struct packer packer;
static struct packed packed;
static uint8_t output[PACK_LOG_MAX], scratch[UNPACK_SCRATCH_SIZE(PACK_LOG_MAX)];

static size_t
pack_rows(int has_vectors, size_t size)
{
	chunk_pack(&packer, &packed, &input.head, size, has_vectors);
	return packed.chunk.size;
}

static void
unpack_rows(size_t packed_size, size_t size)
{
	(void)packed_size, (void)size;
	chunk_unpack(&packed.chunk, packed.body, output, scratch);
}

static size_t
pack_lz4(int level, size_t size)
{
	return LZ4_compress_fast((char *)input.log, (char *)packed.room, size,
	    sizeof(packed.room), level);
}

static void
unpack_lz4(size_t packed_size, size_t size)
{
	LZ4_decompress_safe(
	    (char *)packed.room, (char *)output, packed_size, size);
}

static size_t
pack_zstd(int level, size_t size)
{
	static ZSTD_CCtx *context;

	if (context == NULL)
		context = ZSTD_createCCtx();
	return ZSTD_compressCCtx(
	    context, packed.room, sizeof(packed.room), input.log, size, level);
}

static void
unpack_zstd(size_t packed_size, size_t size)
{
	static ZSTD_DCtx *context;

	if (context == NULL)
		context = ZSTD_createDCtx();
	ZSTD_decompressDCtx(context, output, size, packed.room, packed_size);
}

/* Each large part has the same chance of being kept. */
static void
load_parts(const char *path)
{
	FILE *file = fopen(path, "rb");
	struct chunk chunk;
	size_t seen = 0;

	if (file == NULL)
		err(1, "%s", path);
	for (long at = sizeof(struct file_header);
	    fseek(file, at, SEEK_SET) == 0 &&
	    fread(&chunk, sizeof(chunk), 1, file) == 1;
	    at += chunk_extent(chunk.size)) {
		size_t slot;

		if (chunk.type != CHUNK_LOG ||
		    chunk.log_size < PACK_LOG_MAX / 2 ||
		    chunk.log_size > PACK_LOG_MAX || chunk.size > PACK_LOG_MAX)
			continue;
		seen++;
		slot = part_count < PARTS_MAX ?
		    part_count++ :
		    seen * 2654435761u % 1000003 % seen;
		if (slot >= PARTS_MAX)
			continue;
		if (fread(packed.room, chunk.size, 1, file) != 1 ||
		    !chunk_unpack(
			&chunk, packed.room, parts[slot].log, scratch))
			errx(1, "%s is damaged", path);
		parts[slot].head = (struct chunk){
		    .size = sizeof(input.log), .log_size = chunk.log_size};
	}
	fclose(file);
	if (part_count == 0)
		errx(1, "%s is too short", path);
}

static double
now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

static void
keep_least(double *least, double value)
{
	if (*least == 0 || value < *least)
		*least = value;
}

static void
measure(const struct codec *codec)
{
	double packing[PARTS_MAX] = {0}, unpacking[PARTS_MAX] = {0};
	double before = 0, after = 0, pack_time = 0, unpack_time = 0;

	for (size_t i = 0; i < ROUNDS * part_count; i++) {
		size_t n = i % part_count, size = parts[n].head.log_size,
		       packed_size;
		double start, middle;

		input = parts[n];
		start = now();
		packed_size = codec->pack(codec->level, size);
		middle = now();
		codec->unpack(packed_size, size);
		keep_least(&unpacking[n], now() - middle);
		keep_least(&packing[n], middle - start);
		if (memcmp(output, input.log, size) != 0)
			errx(1, "%s changed a log", codec->name);
		if (i < (ROUNDS - 1) * part_count)
			continue;
		before += size;
		after += packed_size;
		pack_time += packing[n];
		unpack_time += unpacking[n];
	}
	printf("%-16s %8.2f %10.2f %12.2f\n", codec->name, before / after,
	    before / pack_time, before / unpack_time);
}

int
main(int argc, char **argv)
{
	static const struct codec codecs[] = {
	    {"rows", true, pack_rows, unpack_rows},
	    {"rows, portable", false, pack_rows, unpack_rows},
	    {"LZ4", 1, pack_lz4, unpack_lz4},
	    {"Zstandard -5", -5, pack_zstd, unpack_zstd},
	    {"Zstandard 1", 1, pack_zstd, unpack_zstd},
	};

	if (argc != 2)
		errx(2, "usage: codecs TRACE");
	load_parts(argv[1]);
	printf("%-16s %8s %10s %12s\n", basename(argv[1]), "ratio", "pack GB/s",
	    "unpack GB/s");
	for (size_t i = 0; i < sizeof(codecs) / sizeof(*codecs); i++)
		measure(&codecs[i]);
}
