# Requests as people type them, for `talk` and `bots`.
add_library(tickyard_requests STATIC script.c vocabulary.c)
target_link_libraries(tickyard_requests PUBLIC tickyard_schema tickyard_protobuf)
