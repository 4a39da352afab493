# Runs PROGRAM, and fails unless it prints cuda11.txt.

execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE actual ERROR_VARIABLE messages RESULT_VARIABLE status)
file(READ "${CMAKE_CURRENT_LIST_DIR}/cuda11.txt" expected)
if(NOT status EQUAL 0 OR NOT actual STREQUAL expected)
  message("${actual}${messages}")
  message(FATAL_ERROR "${PROGRAM} ended with ${status}, or its output above is not cuda11.txt")
endif()
