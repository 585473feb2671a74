# tickyard_add_module(NAME SOURCE...) builds NAME.so, for `tickyard run --module`.
function(tickyard_add_module name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE tickyard::tickyard)
  target_compile_options(${name} PRIVATE -g) # a reload compares the layouts of state
  set_target_properties(${name} PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()
