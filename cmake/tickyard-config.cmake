include(${CMAKE_CURRENT_LIST_DIR}/tickyard-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TickyardModule.cmake)
get_filename_component(_tickyard_protocol ${CMAKE_CURRENT_LIST_DIR}/../../tickyard/modules/protocol ABSOLUTE)
set(TICKYARD_PROTOCOL_DIR ${_tickyard_protocol} CACHE INTERNAL "")
