cmake_minimum_required(VERSION 3.20)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/share/cmake")
include(Toolchain)

project(mtcc VERSION 0.1.0 LANGUAGES C ASM
	DESCRIPTION "A drop-in cc that makes programs trace themselves")

if(NOT CMAKE_BUILD_TYPE)
	set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Werror)
# Valgrind 3.19 gives up on a program whose libraries have clang's DWARF 5.
add_compile_options(-fdebug-default-version=4)
option(MTCC_SANITIZE "Build with ASan and UBSan, and build the fuzzers" OFF)
if(MTCC_SANITIZE)
	# The recorder runs inside other programs, and turns these off again.
	add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined
		-fno-sanitize-recover=all)
	# Each object must register its own globals, or those of an archive that
	# was linked in advance are registered twice.
	add_compile_options(-fno-sanitize-address-globals-dead-stripping)
	# The sanitizers' checks keep some loops from being unrolled as asked.
	add_compile_options(-Wno-pass-failed)
	add_link_options(-fsanitize=address,undefined)
endif()
add_compile_definitions(_GNU_SOURCE MTCC_VERSION="${PROJECT_VERSION}")

# The build tree has the layout of an installed one, so that one rule finds
# the runtime and the assets from either.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Cross.cmake builds only the recorder, into the directory that this names.
if(MTCC_RECORDER_ONLY)
	set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${MTCC_RECORDER_ONLY}")
	set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${MTCC_RECORDER_ONLY}")
	add_subdirectory(runtime/format)
	add_subdirectory(runtime/record)
	return()
endif()

include(Dependencies)
include(PrefixedArchive)

add_subdirectory(runtime)
add_subdirectory(passlib)
add_subdirectory(driver)
if(MTCC_SANITIZE)
	add_subdirectory(test/fuzz)
else()
	include(Cross)
endif()

include(Install)
