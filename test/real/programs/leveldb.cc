// A workload for LevelDB: writes the given number of random keys, reads as
// many, and scans them all. The database is made in the current directory.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>

#include <leveldb/db.h>
#include <unistd.h>

static void
require(const leveldb::Status &status)
{
	if (status.ok())
		return;
	fprintf(stderr, "%s\n", status.ToString().c_str());
	exit(1);
}

static std::string
random_key(std::mt19937 &random, unsigned count)
{
	char key[20];

	snprintf(key, sizeof key, "%016lu", random() % count);
	return key;
}

static void
exercise(leveldb::DB &db, unsigned count)
{
	std::mt19937 random(1);
	std::string value(100, 'v');
	unsigned found = 0, keys = 0;

	for (unsigned n = 0; n < count; n++)
		require(db.Put({}, random_key(random, count), value));
	for (unsigned n = 0; n < count; n++)
		found += db.Get({}, random_key(random, count), &value).ok();

	std::unique_ptr<leveldb::Iterator> at(db.NewIterator({}));

	for (at->SeekToFirst(); at->Valid(); at->Next())
		keys++;
	printf("%u found, %u keys\n", found, keys);
}

int
main(int, char **argv)
{
	std::string path = "leveldb." + std::to_string(getpid());
	leveldb::Options options;
	leveldb::DB *db;

	options.create_if_missing = true;
	require(leveldb::DB::Open(options, path, &db));
	exercise(*db, atoi(argv[1]));
	delete db;
	require(leveldb::DestroyDB(path, options));
}
