find_package(Threads REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)

add_executable(tickyard_cli
  main.c arguments.c run.c demo.c bots.c
  config.c config_file.c server.c process.c stop_signal.c must.c report.c
  bots/bot.c bots/crowd.c bots/swarm.c
  input/hint.c input/json.c input/json_syntax.c input/number.c input/text_file.c)
set_target_properties(tickyard_cli PROPERTIES OUTPUT_NAME tickyard)
target_include_directories(tickyard_cli PRIVATE . ${CJSON_INCLUDE_DIR})
target_link_libraries(tickyard_cli PRIVATE
  tickyard::tickyard tickyard::console tickyard_base ${CJSON_LIBRARY} Threads::Threads m)
add_dependencies(tickyard_cli tickyard_examples)
install(TARGETS tickyard_cli)
