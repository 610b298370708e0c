add_library(mtformat INTERFACE)
target_include_directories(mtformat INTERFACE . ../include ../names)
