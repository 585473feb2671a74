# The clients of `tickyard bots`, `talk` and `demo`, which a benchmark uses too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl>=3.0 libcrypto)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tickyard_bots STATIC ${sources} ${PROJECT_SOURCE_DIR}/core/net/tls/stream.c)
target_link_libraries(tickyard_bots PUBLIC
  tickyard::tickyard tickyard_base tickyard_requests ${WSLAY_LIBRARY} PkgConfig::openssl m)
target_include_directories(tickyard_bots PUBLIC ${PROJECT_SOURCE_DIR}/modules/gameplay/include)
file(GLOB protocol CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/modules/examples/arena/protocol/*.proto)
tickyard_add_proto(tickyard_bots ${protocol} tickyard/accounts.proto tickyard/chat.proto)
