set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${TICKYARD_MODULE_DIR})

tickyard_add_module(echo echo/echo.c)

set(examples echo)
install(TARGETS ${examples} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${TICKYARD_MODULE_DIR})
add_custom_target(tickyard_examples DEPENDS ${examples})
