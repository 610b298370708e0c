add_library(mtnames STATIC names.c)
target_include_directories(mtnames PUBLIC .)
