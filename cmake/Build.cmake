# Compiler settings and output folders for everything in this project.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out as an installed one, so the command finds its modules in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(TICKYARD_MODULE_DIR tickyard/modules) # beside the runtime library
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${bin_to_lib}")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wno-unused-parameter
  "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wshadow;-Wconversion;-Wvla;-Wformat=2>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  -fno-semantic-interposition -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# It joins the loads of neighbouring fields, which then stall if those were just written one by one.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-tree-slp-vectorize>)
if(TICKYARD_WERROR)
  add_compile_options(-Werror)
endif()
if(TICKYARD_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link
                      -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt)
endif()
if(TICKYARD_SANITIZE)
  add_compile_options(-fsanitize=${TICKYARD_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TICKYARD_SANITIZE})
elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  # The hot paths cross files.
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION LANGUAGES C)
endif()

# Makes a shared library that users link as tickyard::NAME, and installs it. Its name has the whole
# version, as what is built for one release runs with no other.
function(tickyard_add_library name file_name)
  add_library(tickyard_${name} SHARED ${ARGN})
  add_library(tickyard::${name} ALIAS tickyard_${name})
  set_target_properties(tickyard_${name} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME ${file_name} VERSION ${PROJECT_VERSION})
  target_include_directories(tickyard_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  install(TARGETS tickyard_${name} EXPORT tickyard)
endfunction()

# Sets `variable` to a file's bytes as the items of a C array. CMake runs again when it changes.
function(tickyard_read_as_c path variable)
  cmake_path(NORMAL_PATH path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${bytes})
  set(${variable} "${bytes}" PARENT_SCOPE)
endfunction()
