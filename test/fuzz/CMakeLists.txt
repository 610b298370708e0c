# A fuzzer for each parser of our own. test/fuzz/run starts them.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fuzz")

# Builds NAME.c with the object libraries that it tests. Their code then reports
# its coverage, to which programs other than fuzzers pay no attention.
function(add_fuzzer name)
	add_executable(fuzz_${name} ${name}.c)
	set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name})
	target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
	target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
	foreach(library IN LISTS ARGN)
		target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
		target_include_directories(fuzz_${name} PRIVATE
			$<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
	endforeach()
endfunction()

add_fuzzer(reader mtread)
target_sources(fuzz_reader PRIVATE loose.c)

add_fuzzer(rules mtpass_objects)

# The rest of mttrace has a main(), so these parts of it are built again.
set(debugger "${PROJECT_SOURCE_DIR}/driver/mttrace/debug")
file(GLOB debugger_sources CONFIGURE_DEPENDS
	"${debugger}/symbols/*.c" "${debugger}/expression/*.c")
add_library(debugger_parsers OBJECT ${debugger_sources} "${debugger}/dap/messages.c")
target_include_directories(debugger_parsers PRIVATE
	"${debugger}/.." "${PROJECT_SOURCE_DIR}/runtime/include")
target_link_libraries(debugger_parsers PUBLIC mtformat PkgConfig::GLIB PkgConfig::JSON)
add_fuzzer(expression debugger_parsers mtread)
add_fuzzer(dap debugger_parsers mtread)

add_executable(convert convert.c loose.c)
target_link_libraries(convert PRIVATE mtread)
target_include_directories(convert PRIVATE
	$<TARGET_PROPERTY:mtread,INCLUDE_DIRECTORIES>)
