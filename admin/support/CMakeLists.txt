add_library(tickyard_support STATIC must.c report.c)
target_include_directories(tickyard_support PUBLIC ..)
target_link_libraries(tickyard_support PUBLIC tickyard_common)
