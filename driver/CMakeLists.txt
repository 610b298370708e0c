add_subdirectory(mtcc)
add_subdirectory(mttrace)
# Neither opt nor clang has the sanitizers' runtime.
if(NOT MTCC_SANITIZE)
	add_subdirectory(plugin)
endif()
