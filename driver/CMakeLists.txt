add_subdirectory(mtcc)
add_subdirectory(mttrace)
