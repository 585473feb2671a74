# Bundles the pages into C headers. TICKYARD_WEB_DIR is the folder that holds node_modules. The work
# is done on a copy in the build folder, so the source tree is never written to, and any number of
# builds can share it. A source archive has the headers already, in built/, and so needs no Node.js.

add_custom_target(tickyard_pages)

if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/built AND NOT TICKYARD_TESTS)
  function(tickyard_embed_page target page)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/built/${page})
  endfunction()
  return()
endif()

find_program(NODE_PROGRAM NAMES node nodejs)
find_program(NPM_PROGRAM npm)
if(NOT NODE_PROGRAM OR NOT NPM_PROGRAM)
  message(FATAL_ERROR "The pages are built with Node.js 18 or later and npm. Install them "
    "(on Debian: nodejs npm), or build the runtime alone with -DTICKYARD_ADMIN=OFF.")
endif()

set(web ${CMAKE_CURRENT_LIST_DIR})
set(TICKYARD_WEB_DIR ${PROJECT_BINARY_DIR}/web CACHE INTERNAL "")
file(MAKE_DIRECTORY ${TICKYARD_WEB_DIR})

# The development dependencies are the linters, which a build does not need.
set(manifests ${web}/package.json ${web}/package-lock.json ${web}/.npmrc)
add_custom_command(OUTPUT ${TICKYARD_WEB_DIR}/installed.stamp
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM_PROGRAM} ci --omit=dev --prefer-offline --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed.stamp
  DEPENDS ${manifests}
  WORKING_DIRECTORY ${TICKYARD_WEB_DIR}
  COMMENT "Installing the pages' packages from npm"
  VERBATIM)
add_custom_target(tickyard_web_packages DEPENDS ${TICKYARD_WEB_DIR}/installed.stamp)

# Gives a target "page_files.h", made from web/`page` and the other FOLDERS that it imports. It finds
# the typed client for its PROTOS in web/generated/`page`.
function(tickyard_embed_page target page)
  cmake_parse_arguments(PARSE_ARGV 2 page "" "" "FOLDERS;PROTOS")
  set(web ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(copy ${TICKYARD_WEB_DIR}/pages/${page})
  set(inputs ${web}/embed.mjs ${web}/tsconfig.json)
  set(copying COMMAND ${CMAKE_COMMAND} -E copy ${inputs} ${copy})
  foreach(folder web/${page} ${page_FOLDERS})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
    list(APPEND inputs ${files})
    list(APPEND copying COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/${folder} ${copy}/${folder})
  endforeach()
  if(page_PROTOS)
    set(client ${TICKYARD_WEB_DIR}/generated/${page})
    tickyard_add_client(tickyard_client_${page} TYPESCRIPT ${client} ${page_PROTOS})
    add_dependencies(tickyard_client_${page} tickyard_web_packages)
    list(TRANSFORM page_PROTOS REPLACE "^tickyard/" "${TICKYARD_PROTOCOL_DIR}/tickyard/")
    list(APPEND inputs tickyard_client_${page} tickyard::gen ${page_PROTOS})
    list(APPEND copying COMMAND ${CMAKE_COMMAND} -E copy_directory ${client} ${copy}/web/generated/${page})
  endif()
  add_custom_command(OUTPUT ${copy}/page_files.h
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${copy}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${copy}
    ${copying}
    COMMAND ${NODE_PROGRAM} ${copy}/embed.mjs ${copy}/web/${page} ${copy}/page_files.h
    DEPENDS tickyard_web_packages ${web}/package-lock.json ${inputs}
    WORKING_DIRECTORY ${TICKYARD_WEB_DIR}
    COMMENT "Bundling the ${page}'s page"
    VERBATIM)
  add_custom_target(tickyard_page_${page} DEPENDS ${copy}/page_files.h)
  add_dependencies(tickyard_pages tickyard_page_${page})
  add_dependencies(${target} tickyard_page_${page})
  target_include_directories(${target} PRIVATE ${copy})
endfunction()
