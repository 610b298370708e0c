add_subdirectory(mtcc)
add_subdirectory(mttrace)
# Neither opt nor clang has the sanitizers' runtime.
if(NOT MTCC_SANITIZE)
	enable_language(CXX)
	add_subdirectory(plugin)
endif()
