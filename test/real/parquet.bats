#!/usr/bin/env bats
# DuckDB and Spark, from conda-forge, read in Parquet what mttrace itself says.

load ../lib/helpers

# engine NAME PACKAGE...: installs it once, and puts it on the path.
engine() {
	local prefix=${REAL:-$BUILD/real}/$1
	[ -d "$prefix/bin" ] || micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}"
	PATH=$PATH:$prefix/bin
	ENGINE=$prefix
}

sql() { duckdb -csv -noheader -c "$1"; }

# Leaves run.mtt, of cJSON, and its thirds as run-N.parquet.
export_thirds() {
	"$ROOT/test/real/program" build cjson cjson mtcc "$@"
	MTCC_OUT=run.mtt "$ROOT/test/real/program" run cjson 1 ./cjson >/dev/null
	mttrace export --to=parquet --window=..30% -o run-1.parquet run.mtt
	mttrace export --to=parquet --window=30%..70% -o run-2.parquet run.mtt
	mttrace export --to=parquet --window=70%.. -o run-3.parquet run.mtt
}

own_counts() { mttrace stats --format=json run.mtt | jq -r '"\(.loads),\(.stores),\(.branches)"'; }

# expect_same_rows OPTION...: the traces here give the same rows in both formats.
expect_same_rows() {
	local hex="'0x' || lower(to_hex"
	mttrace export --to=parquet -o all.parquet "$@" ./*.mtt
	mttrace dump --format=csv "$@" ./*.mtt >dump.csv
	duckdb -c "COPY (SELECT * REPLACE ($hex(address)) AS address, $hex(pc)) AS pc)
		FROM 'all.parquet') TO 'read.csv';
		COPY (FROM read_csv('dump.csv', all_varchar = true, sample_size = -1)) TO 'dumped.csv'"
	(($(wc -l <read.csv) > 10))
	cmp read.csv dumped.csv
}

@test "DuckDB reads every cell that dump prints" {
	engine duckdb duckdb-cli
	"$ROOT/test/real/program" build cjson cjson mtcc --mt-trace=+value,pc,time,select \
		--mt-rule='operands fn=cJSON_Delete'
	MTCC_OUT=run.mtt "$ROOT/test/real/program" run cjson 1 ./cjson >/dev/null
	expect_same_rows --window=..20%
	forget_traces
	mtcc -O2 -g -pthread "$EXAMPLES/counters.c"
	./a.out
	cp "$ROOT"/test/samples/1/*.mtt .
	expect_same_rows --window=..10%
	forget_traces
	cp "$ROOT"/test/samples/2/*.mtt .
	expect_same_rows
}

@test "DuckDB gets mttrace's counts from the slices, and runs the manual's queries" {
	engine duckdb duckdb-cli
	export_thirds --mt-trace=+value
	same counts "$(sql "SELECT count_if(kind = 'load'), count_if(kind = 'store'),
		count_if(kind = 'branch') FROM 'run-*.parquet'")" "$(own_counts)"
	same types "$(sql "SELECT typeof(address), typeof(pc), typeof(line) FROM 'run-1.parquet' LIMIT 1")" \
		UBIGINT,UBIGINT,BIGINT
	same bounds "$(sql "SELECT min(stats_min_value::UBIGINT), max(stats_max_value::UBIGINT)
		FROM parquet_metadata('run-*.parquet') WHERE path_in_schema = 'address'")" \
		"$(sql "SELECT min(address + 0), max(address + 0) FROM 'run-*.parquet'")"
	same rows "$(sed -n '/^SELECT/,/;$/p' "$ROOT/man/mttrace-export.1" | duckdb -csv | wc -l)" 33
}

@test "Spark gets mttrace's counts from the slices" {
	engine spark pyspark openjdk=17
	export_thirds
	cat >count.py <<-'EOF'
		from pyspark.sql import SparkSession
		spark = (SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
		    .config("spark.driver.host", "127.0.0.1").getOrCreate())
		spark.read.parquet("run-*.parquet").createTempView("events")
		print(*spark.sql("""SELECT count_if(kind = 'load' AND address > 0), count_if(kind = 'store'),
		    count_if(kind = 'branch'), count(DISTINCT event) = count(*) FROM events""").first(), sep=",")
	EOF
	same counts "$(SPARK_LOCAL_IP=127.0.0.1 micromamba run -p "$ENGINE" python count.py)" \
		"$(own_counts),True"
}
