# Plain C helpers that know nothing of the runtime, so every layer may use them.
add_library(tickyard_common STATIC bump_allocator.c check.c error.c input/problems.c part.c spelling.c utf8.c)
target_include_directories(tickyard_common PUBLIC .. ../core/include)

if(NOT TICKYARD_GAME AND NOT TICKYARD_ADMIN)
  return()
endif()

find_library(CJSON_LIBRARY cjson REQUIRED)
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)

add_library(tickyard_input STATIC
  input/decimal.c input/hint.c input/json.c input/json_syntax.c input/text_file.c
  input/words.c json_output.c)
target_include_directories(tickyard_input PUBLIC ${CJSON_INCLUDE_DIR})
target_link_libraries(tickyard_input PUBLIC tickyard_common ${CJSON_LIBRARY})
