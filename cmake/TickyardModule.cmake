# The functions that a game's CMakeLists.txt builds its modules with.
cmake_policy(VERSION 3.21)

# Finds protoc, its plugin for C and that one's library, or says what to install.
macro(_tickyard_find_protobuf_c)
  find_program(TICKYARD_PROTOC protoc)
  find_program(TICKYARD_PROTOC_GEN_C protoc-gen-c)
  if(NOT TICKYARD_PROTOC OR NOT TICKYARD_PROTOC_GEN_C OR NOT TARGET tickyard::gen)
    message(FATAL_ERROR "${target} has a .proto file, but protoc or protoc-gen-c is missing, or was "
                        "when Tickyard was built: install protobuf-compiler and protobuf-c-compiler")
  endif()
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(tickyard_protobuf_c QUIET IMPORTED_TARGET libprotobuf-c)
  endif()
  if(NOT tickyard_protobuf_c_FOUND)
    message(FATAL_ERROR "${target} has a .proto file, but libprotobuf-c is not found: install "
                        "pkg-config, and libprotobuf-c-dev or protobuf-c-devel")
  endif()
endmacro()

# Sets `imports` to the names that a file imports. CMake runs again whenever the file changes.
function(_tickyard_read_imports file)
  set(text "")
  if(EXISTS "${file}") # or else a step of the build makes it
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" start LIMIT 2 HEX)
    if(start MATCHES "^(fffe|feff)$")
      message(FATAL_ERROR "${file} is UTF-16, which protoc can't read: save it as UTF-8")
    endif()
    file(READ "${file}" text)
  endif()
  string(REGEX REPLACE "//[^\n]*|/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" " " text "${text}")
  string(REGEX MATCHALL "import[ \t\r\n]*(public|weak)?[ \t\r\n]*[\"'][^\"'\n]+\\.proto" imports "${text}")
  list(TRANSFORM imports REPLACE "^[^\"']*[\"']" "")
  if(tickyard/options.proto IN_LIST imports AND
     NOT EXISTS "${tickyard_protobuf_c_INCLUDEDIR}/google/protobuf/descriptor.proto")
    list(APPEND imports google/protobuf/descriptor.proto) # to say that it is missing
  endif()
  list(REMOVE_ITEM imports protobuf-c/protobuf-c.proto tickyard/options.proto) # they have no code
  set(imports "${imports}" PARENT_SCOPE)
endfunction()

# Adds to `files` all that they import, and sets `name_of_FILE` for each import to its name there.
# protoc must compile a file under that name, since the importer's header includes it so.
macro(_tickyard_follow_imports)
  set(unread ${files})
  while(unread)
    list(POP_FRONT unread file)
    cmake_path(GET file PARENT_PATH beside)
    _tickyard_read_imports("${file}")
    foreach(import IN LISTS imports)
      unset(found)
      foreach(root IN LISTS beside roots)
        if(NOT found AND EXISTS "${root}/${import}")
          cmake_path(SET found NORMALIZE "${root}/${import}")
        endif()
      endforeach()
      set(key "name_of_${found}")
      if(NOT found AND import MATCHES "^google/protobuf/")
        message(FATAL_ERROR "${file} imports ${import}, which is missing: "
                            "install libprotobuf-dev or protobuf-devel")
      elseif(NOT found)
        continue() # protoc says so, with the line
      elseif(DEFINED "${key}" AND NOT "${${key}}" STREQUAL import)
        message(FATAL_ERROR "${found} is imported as \"${${key}}\", and by ${file} as "
                            "\"${import}\": use one of these names everywhere")
      endif()
      set("${key}" "${import}")
      if(NOT found IN_LIST files)
        list(APPEND files "${found}")
        list(APPEND unread "${found}")
      endif()
    endforeach()
  endwhile()
endmacro()

# Sets `files` to those given and all that they import, `names` to what each is imported as, and
# `search` to the arguments with which protoc finds them.
function(_tickyard_resolve_protos target)
  _tickyard_find_protobuf_c()
  set(files "")
  set(roots "")
  foreach(file IN LISTS ARGN)
    if(file MATCHES "^tickyard/[^/]+$") # a service's
      set("name_of_${TICKYARD_PROTOCOL_DIR}/${file}" "${file}")
      list(APPEND files "${TICKYARD_PROTOCOL_DIR}/${file}")
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file PARENT_PATH parent)
    list(APPEND files "${file}")
    list(APPEND roots "${parent}")
  endforeach()
  list(REMOVE_DUPLICATES files)
  list(APPEND roots "${CMAKE_CURRENT_SOURCE_DIR}" "${TICKYARD_PROTOCOL_DIR}" "${tickyard_protobuf_c_INCLUDEDIR}")
  _tickyard_follow_imports()

  set(names "")
  set(search "")
  foreach(file IN LISTS files)
    set(key "name_of_${file}")
    if(NOT DEFINED "${key}")
      cmake_path(GET file FILENAME "${key}")
    endif()
    list(FIND names "${${key}}" place)
    if(place GREATER -1)
      list(GET files ${place} namesake)
      message(FATAL_ERROR "${target} has both ${namesake} and ${file}, whose headers would have "
                          "one name: rename one of them")
    endif()
    list(APPEND names "${${key}}")
    list(APPEND search "-I${${key}}=${file}")
  endforeach()
  set(files "${files}" PARENT_SCOPE)
  set(names "${names}" PARENT_SCOPE)
  set(search ${search} "-I${tickyard_protobuf_c_INCLUDEDIR}" PARENT_SCOPE)
endfunction()

# tickyard_add_proto(TARGET FILE...) compiles .proto files, and those that they import, into a
# target, whose sources can then include "NAME.tyd.h". An import is looked for beside its importer,
# beside each file given, in the current source folder, and among the system's headers. A name such as
# "tickyard/mail.proto" is a service's, as a file or as an import.
function(tickyard_add_proto target)
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "${target} has a .proto file, whose code is C: add C to project()")
  endif()
  _tickyard_resolve_protos(${target} ${ARGN})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.pb-c")
  get_target_property(sources ${target} SOURCES)
  foreach(name IN LISTS names)
    string(REGEX REPLACE "\\.proto$" "" stem "${folder}/${name}")
    if("${stem}.pb-c.c" IN_LIST sources) # from an earlier call
      continue()
    endif()
    cmake_path(GET stem PARENT_PATH parent)
    file(MAKE_DIRECTORY "${parent}")
    set(code "${stem}.pb-c.c")
    if(NOT name MATCHES "^google/protobuf/")
      list(APPEND code "${stem}.tyd.c")
    endif()
    list(TRANSFORM code REPLACE "c$" "h" OUTPUT_VARIABLE headers)
    add_custom_command(OUTPUT ${code} ${headers} COMMAND tickyard::gen c . "${name}" ${search}
      WORKING_DIRECTORY "${folder}" DEPENDS tickyard::gen ${files} COMMENT "Compiling ${name}" VERBATIM)
    target_sources(${target} PRIVATE ${code})
    set_source_files_properties(${code} PROPERTIES COMPILE_OPTIONS -w)
    target_include_directories(${target} SYSTEM PRIVATE "${folder}")
    if(NOT name MATCHES "^tickyard/")
      target_include_directories(${target} SYSTEM PRIVATE "${parent}")
    endif()

    # A target of its own gives linters the header without building any library.
    string(MAKE_C_IDENTIFIER "${target}_${name}" step)
    add_custom_target(tickyard_${step} DEPENDS ${headers})
    add_dependencies(${target} tickyard_${step})
    if(NOT TARGET tickyard_protos)
      add_custom_target(tickyard_protos)
    endif()
    add_dependencies(tickyard_protos tickyard_${step})
  endforeach()
  # target_link_libraries would hold the caller to one of its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES PkgConfig::tickyard_protobuf_c)
  # For what links a static library, perhaps in a folder that can't see that imported target.
  get_target_property(library PkgConfig::tickyard_protobuf_c INTERFACE_LINK_LIBRARIES)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${library})
endfunction()

# tickyard_add_client(TARGET CSHARP|TYPESCRIPT FOLDER FILE...) has each build write a typed client
# for .proto files into a folder, such as one of a Unity project's.
function(tickyard_add_client target language folder)
  if(NOT language MATCHES "^(CSHARP|TYPESCRIPT)$" OR NOT ARGN)
    message(FATAL_ERROR "write tickyard_add_client(${target} CSHARP|TYPESCRIPT FOLDER FILE...)")
  endif()
  _tickyard_resolve_protos(${target} ${ARGN})
  string(TOLOWER ${language} language)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  list(FILTER names EXCLUDE REGEX "^google/protobuf/")
  set(steps "")
  foreach(name IN LISTS names)
    list(APPEND steps COMMAND tickyard::gen ${language} "${folder}" "${name}" ${search})
  endforeach()
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.stamp")
  add_custom_command(OUTPUT "${stamp}" ${steps} COMMAND ${CMAKE_COMMAND} -E touch "${stamp}"
    DEPENDS tickyard::gen ${files} COMMENT "Writing the client ${target}" VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${stamp}")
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
    tickyard_add_proto(${name} ${protos})
  endif()
  target_link_libraries(${name} PRIVATE tickyard::tickyard)
  target_compile_options(${name} PRIVATE -g) # a reload compares the layouts of state
  set_target_properties(${name} PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()
