find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat>=2.4)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib>=1.2.9)

file(GLOB game_sources CONFIGURE_DEPENDS gameplay/*/*.c gameplay/level/flat/*.c
  gameplay/level/tiled/*.c)
list(FILTER game_sources EXCLUDE REGEX loadable)
tickyard_add_library(game tickyard-game ${game_sources})
target_include_directories(tickyard_game PRIVATE gameplay ${protobuf_c_INCLUDE_DIRS} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/gameplay/include>)
target_link_libraries(tickyard_game PUBLIC tickyard::tickyard PRIVATE tickyard_input ${CSV_LIBRARY}
  PkgConfig::expat PkgConfig::libzip PkgConfig::zlib Threads::Threads ${CMAKE_DL_LIBS} m)
# A seed gives the same positions on every machine.
target_compile_options(tickyard_game PRIVATE -ffp-contract=off -fno-math-errno)
install(DIRECTORY gameplay/include/tickyard TYPE INCLUDE)
add_subdirectory(gameplay/level/mesh)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${TICKYARD_MODULE_DIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/../..")
# A module that calls no library would otherwise name none, which the packages' linters refuse.
add_link_options(LINKER:--no-as-needed)

tickyard_add_module(tickyard_game_module gameplay/game/loadable.c)
set_target_properties(tickyard_game_module PROPERTIES OUTPUT_NAME game)
target_link_libraries(tickyard_game_module PRIVATE tickyard::game)
set(installed tickyard_game_module)

if(TICKYARD_ADMIN)
  tickyard_add_module(echo examples/echo/echo.c)
  tickyard_add_module(counter examples/counter/counter.c examples/counter/counter.proto)
  tickyard_add_module(bank examples/bank/bank.c examples/bank/bank.proto)
  tickyard_add_module(caster examples/caster/caster.c)
  target_link_libraries(caster PRIVATE tickyard::game)
  tickyard_add_module(payments examples/payments/payments.c examples/payments/wallet.proto
    tickyard/http.proto)
  add_subdirectory(services)
  add_subdirectory(examples/arena)
  list(APPEND installed ${services} echo counter bank caster payments character combat social arena_page)
endif()

install(TARGETS ${installed} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${TICKYARD_MODULE_DIR})
add_custom_target(tickyard_modules DEPENDS ${installed})
