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

add_executable(convert convert.c loose.c)
target_link_libraries(convert PRIVATE mtread)
target_include_directories(convert PRIVATE
	$<TARGET_PROPERTY:mtread,INCLUDE_DIRECTORIES>)
