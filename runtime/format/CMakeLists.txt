add_library(mtnames STATIC names.c)
target_include_directories(mtnames PUBLIC .)

add_library(mtformat INTERFACE)
target_include_directories(mtformat INTERFACE . ../include)
