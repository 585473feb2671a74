# Bundles the console's page into a C file. Sets page_source to that file, and TICKYARD_WEB_DIR to
# the folder that holds node_modules. The work is done on a copy in the build folder, so the source
# tree is never written to, and any number of builds can share it.

find_program(NODE_PROGRAM NAMES node nodejs)
find_program(NPM_PROGRAM npm)
if(NOT NODE_PROGRAM OR NOT NPM_PROGRAM)
  message(FATAL_ERROR "The console's page is built with Node.js 18 or later and npm. Install them "
    "(on Debian: nodejs npm), or build the runtime alone with -DTICKYARD_ADMIN=OFF.")
endif()

set(web ${CMAKE_CURRENT_LIST_DIR})
set(TICKYARD_WEB_DIR ${PROJECT_BINARY_DIR}/web CACHE INTERNAL "")
set(page_source ${TICKYARD_WEB_DIR}/assets.c)
file(MAKE_DIRECTORY ${TICKYARD_WEB_DIR})

# The development dependencies are the linters, which a build does not need.
set(manifests ${web}/package.json ${web}/package-lock.json ${web}/.npmrc)
add_custom_command(OUTPUT ${TICKYARD_WEB_DIR}/installed.stamp
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM_PROGRAM} ci --omit=dev --prefer-offline --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed.stamp
  DEPENDS ${manifests}
  WORKING_DIRECTORY ${TICKYARD_WEB_DIR}
  COMMENT "Installing the page's packages from npm"
  VERBATIM)

file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${web}/console/*)
set(bundler ${web}/embed.mjs ${web}/tsconfig.json)
add_custom_command(OUTPUT ${page_source}
  COMMAND ${CMAKE_COMMAND} -E rm -rf console
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/console console
  COMMAND ${CMAKE_COMMAND} -E copy ${bundler} .
  COMMAND ${NODE_PROGRAM} embed.mjs ${page_source}
  DEPENDS ${TICKYARD_WEB_DIR}/installed.stamp ${bundler} ${page_files}
  WORKING_DIRECTORY ${TICKYARD_WEB_DIR}
  COMMENT "Bundling the console's page"
  VERBATIM)
