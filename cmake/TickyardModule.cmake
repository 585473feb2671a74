# tickyard_add_proto(TARGET FILE...) compiles .proto files into a target, whose sources can then
# include "NAME.pb-c.h". A file imports others by their names, from the folders of those given.
function(tickyard_add_proto target)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(tickyard_protobuf_c REQUIRED QUIET IMPORTED_TARGET libprotobuf-c)
  find_program(TICKYARD_PROTOC_C protoc-c REQUIRED)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.proto)
  file(MAKE_DIRECTORY ${folder})
  set(files "")
  set(imports "")
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file PARENT_PATH parent)
    list(APPEND files ${file})
    list(APPEND imports -I${parent})
  endforeach()
  foreach(file ${files})
    cmake_path(GET file STEM LAST_ONLY name)
    add_custom_command(OUTPUT ${folder}/${name}.pb-c.c ${folder}/${name}.pb-c.h
      COMMAND ${TICKYARD_PROTOC_C} --c_out=${folder} ${imports} ${file}
      DEPENDS ${files} VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}.pb-c.c)
    set_source_files_properties(${folder}/${name}.pb-c.c PROPERTIES COMPILE_OPTIONS -w)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
  target_link_libraries(${target} PRIVATE PkgConfig::tickyard_protobuf_c)
endfunction()

# tickyard_add_module(NAME SOURCE...) builds NAME.so, for `tickyard run --module`. A source may be
# a .proto file.
function(tickyard_add_module name)
  set(sources ${ARGN})
  set(protos ${ARGN})
  list(FILTER sources EXCLUDE REGEX "\\.proto$")
  list(FILTER protos INCLUDE REGEX "\\.proto$")
  add_library(${name} MODULE ${sources})
  if(protos)
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    if(NOT C IN_LIST languages)
      message(FATAL_ERROR "${name} has a .proto file, whose code is C: add C to project()")
    endif()
    tickyard_add_proto(${name} ${protos})
  endif()
  target_link_libraries(${name} PRIVATE tickyard::tickyard)
  target_compile_options(${name} PRIVATE -g) # a reload compares the layouts of state
  set_target_properties(${name} PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()
