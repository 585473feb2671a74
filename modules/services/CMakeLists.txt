# Each folder is a module, with its protocol in protocol/tickyard. `services` lists their targets.
pkg_check_modules(pem REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

file(GLOB sources CONFIGURE_DEPENDS common/*.c)
add_library(tickyard_service_parts STATIC ${sources})
target_include_directories(tickyard_service_parts PUBLIC .)
target_link_libraries(tickyard_service_parts PUBLIC tickyard::tickyard PRIVATE PkgConfig::utf8proc)

# USES names the other protocols that it speaks.
function(add_service name)
  cmake_parse_arguments(PARSE_ARGV 1 service "" "" "USES;LINKS")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.proto)
  set(protocols ${name} ${service_USES})
  list(TRANSFORM protocols REPLACE ".+" "tickyard/\\0.proto")
  tickyard_add_module(${name}_service ${sources} ${protocols})
  set_target_properties(${name}_service PROPERTIES OUTPUT_NAME ${name})
  target_link_options(${name}_service PRIVATE LINKER:--as-needed)
  target_link_libraries(${name}_service PRIVATE tickyard_service_parts ${service_LINKS})
  set_property(DIRECTORY APPEND PROPERTY SERVICES ${name}_service)
endfunction()

add_service(accounts LINKS PkgConfig::sodium PkgConfig::pem ${CJSON_LIBRARY})
target_include_directories(accounts_service PRIVATE ${CJSON_INCLUDE_DIR})

add_service(presence)

add_service(chat USES party)

add_service(party)

add_service(trade USES goods)
target_sources(trade_service PRIVATE common/goods/holder.c)

add_service(mail USES goods accounts)
target_sources(mail_service PRIVATE common/goods/holder.c)

add_service(leaderboard LINKS PkgConfig::sodium)

pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.76)
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
add_service(http LINKS PkgConfig::curl PkgConfig::sodium PkgConfig::utf8proc ${HTTP_PARSER_LIBRARY}
  Threads::Threads ${CMAKE_DL_LIBS})
file(GLOB sources CONFIGURE_DEPENDS http/*/*.c)
target_sources(http_service PRIVATE ${sources})
target_include_directories(http_service PRIVATE http)

get_directory_property(services SERVICES)
set(services ${services} PARENT_SCOPE)

# The protocols go beside the modules, in the build tree as in an installed one.
file(GLOB protocols CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} protocol/tickyard/*.proto)
foreach(file ${protocols})
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${file} COPYONLY)
endforeach()
install(DIRECTORY protocol DESTINATION ${CMAKE_INSTALL_LIBDIR}/${TICKYARD_MODULE_DIR})
