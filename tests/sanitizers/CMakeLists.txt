# Plants one fault of each kind, and checks that it fails a test run as real ones would.
add_executable(planted_plain plain.c faults.c)
add_executable(planted_criterion criterion.c faults.c)
target_link_libraries(planted_plain PRIVATE Threads::Threads)
target_link_libraries(planted_criterion PRIVATE criterion_suite Threads::Threads)

function(plant sanitizer fault report)
  if(NOT TICKYARD_SANITIZE MATCHES ${sanitizer})
    return()
  endif()
  foreach(runner ${ARGN})
    add_test(NAME sanitizer.${fault}.${runner}
             COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:planted_${runner}> -DFAULT=${fault}
                     -DREPORT=${report} -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_report.cmake)
    set_tests_properties(sanitizer.${fault}.${runner} PROPERTIES LABELS sanitizer TIMEOUT 60)
  endforeach()
endfunction()

plant(address overrun heap-buffer-overflow plain criterion)
plant(address leak "detected memory leaks" plain criterion)
plant(undefined overflow "signed integer overflow" plain criterion)
plant(thread race "data race" plain)
