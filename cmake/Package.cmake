# Installs the headers, the files that find_package and pkg-config read, and the manual.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tickyard)

install(DIRECTORY core/include/tickyard TYPE INCLUDE)
install(EXPORT tickyard NAMESPACE tickyard:: FILE tickyard-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(tickyard-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tickyard-config.cmake cmake/TickyardModule.cmake
              ${PROJECT_BINARY_DIR}/tickyard-config-version.cmake
        DESTINATION ${package_dir})

# Paths start from the .pc file's own place, so the prefix can be chosen late, or moved.
set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${pkgconfig_dir} OUTPUT_VARIABLE to_prefix)
foreach(dir LIBDIR INCLUDEDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${dir} BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
             OUTPUT_VARIABLE to_${dir})
endforeach()

function(tickyard_install_pkgconfig target description)
  if(NOT TARGET ${target})
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 pc "" "REQUIRES;CFLAGS" "")
  get_target_property(name ${target} OUTPUT_NAME)
  configure_file(cmake/tickyard.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

tickyard_install_pkgconfig(tickyard_wheel "A timing wheel with no thread or clock of its own")
tickyard_install_pkgconfig(tickyard_tickyard "Actors, timers and clients for game servers"
                           CFLAGS "-fstack-clash-protection -g")
tickyard_install_pkgconfig(tickyard_game "Tables, buffs, zones and monsters"
                           REQUIRES "tickyard = ${PROJECT_VERSION}")
tickyard_install_pkgconfig(tickyard_console "The web console of a Tickyard runtime"
                           REQUIRES "tickyard = ${PROJECT_VERSION}")

if(TICKYARD_ADMIN)
  install(FILES packaging/tickyard.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES packaging/completion.bash RENAME tickyard
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(DIRECTORY clients/typescript/ DESTINATION ${CMAKE_INSTALL_DATADIR}/tickyard/client)
  install(DIRECTORY clients/csharp/ DESTINATION ${CMAKE_INSTALL_DATADIR}/tickyard/csharp
          FILES_MATCHING REGEX "\\.(cs|csproj|asmdef|jslib)$" PATTERN "Samples~" EXCLUDE)
  install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tickyard)
  install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tickyard)
endif()
