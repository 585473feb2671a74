include(${CMAKE_CURRENT_LIST_DIR}/tickyard-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TickyardModule.cmake)
