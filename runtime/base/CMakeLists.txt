add_library(mtbase STATIC task.c)
target_include_directories(mtbase PUBLIC .)
