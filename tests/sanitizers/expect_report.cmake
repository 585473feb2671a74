# Runs PROGRAM, which must pass as it is, and with FAULT planted must fail and print REPORT.
execute_process(COMMAND ${PROGRAM} COMMAND_ERROR_IS_FATAL ANY)

set(ENV{FAULT} ${FAULT})
execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE status ERROR_VARIABLE output)
if(status EQUAL 0 OR NOT output MATCHES ${REPORT})
  message(FATAL_ERROR "The planted ${FAULT} ended with status ${status}, and printed:\n${output}")
endif()
