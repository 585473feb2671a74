# Internal code is linked statically and hidden; each shared library exports only its tyd_ calls.
add_library(tickyard_base STATIC
  base/address.c base/check.c base/error.c base/histogram.c base/limits.c base/spelling.c)
target_include_directories(tickyard_base PUBLIC . include)
