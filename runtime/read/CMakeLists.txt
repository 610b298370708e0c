file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(mtread OBJECT ${sources} ../base/task.c ../codec/unpack.c)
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

# One object whose only global symbols are the interface, so that the
# library's own names cannot clash with those of a program that links it.
add_custom_command(OUTPUT mttrace.o
	COMMAND ${CMAKE_LINKER} -r -o whole.o $<TARGET_OBJECTS:mtread>
	COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=mt_* whole.o
		mttrace.o
	DEPENDS mtread $<TARGET_OBJECTS:mtread>
	COMMAND_EXPAND_LISTS VERBATIM)
add_library(mttrace_static STATIC mttrace.o)
target_link_libraries(mttrace_static
	INTERFACE mtformat PkgConfig::LZ4 PkgConfig::ZSTD)
set_target_properties(mttrace_static PROPERTIES
	OUTPUT_NAME mttrace LINKER_LANGUAGE C)
