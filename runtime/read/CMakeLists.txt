file(GLOB sources CONFIGURE_DEPENDS */*.c ../codec/unpack*.c)
add_library(mtread OBJECT ${sources} ../base/task.c)
target_link_libraries(mtread
	PUBLIC mtformat PkgConfig::LZ4 PkgConfig::ZSTD
	PRIVATE PkgConfig::XXHASH)
target_include_directories(mtread PRIVATE . ../base ../codec)
target_compile_options(mtread PRIVATE -fno-semantic-interposition)

add_library(mttrace_lib SHARED)
target_link_libraries(mttrace_lib PRIVATE mtread)
target_link_options(mttrace_lib PRIVATE
	"LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(mttrace_lib PROPERTIES
	OUTPUT_NAME mttrace SOVERSION 1 VERSION 1.2)

add_prefixed_archive(mttrace_static mt_ mtread)
target_link_libraries(mttrace_static
	INTERFACE mtformat PkgConfig::LZ4 PkgConfig::ZSTD)
set_target_properties(mttrace_static PROPERTIES OUTPUT_NAME mttrace)
