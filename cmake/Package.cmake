# Installs the headers, and the files that find_package(tickyard) reads.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tickyard)

install(DIRECTORY core/include/tickyard TYPE INCLUDE)
install(EXPORT tickyard NAMESPACE tickyard:: FILE tickyard-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(tickyard-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tickyard-config.cmake cmake/TickyardModule.cmake
              ${PROJECT_BINARY_DIR}/tickyard-config-version.cmake
        DESTINATION ${package_dir})
