# The smoke tester must catch a GPU kernel that computes a wrong number, and one that writes past its output.

function(expect_caught file right wrong operation complaint)
  file(REMOVE_RECURSE "${SCRATCH}")
  file(COPY "${KERNELS}/" DESTINATION "${SCRATCH}" NO_SOURCE_PERMISSIONS)
  file(READ "${SCRATCH}/${file}" text)
  string(REPLACE "${right}" "${wrong}" broken "${text}")
  if(broken STREQUAL text)
    message(FATAL_ERROR "${file} does not hold the text that this test breaks: ${right}")
  endif()
  file(WRITE "${SCRATCH}/${file}" "${broken}")

  execute_process(COMMAND "${CMAKE_COMMAND}" -E env "NUMCORE_KERNEL_DIR=${SCRATCH}"
                          "${NUMCORE}" smoke --device vulkan --op "${operation}" --dtype f32
                  RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT result EQUAL 1 OR NOT output MATCHES "${complaint}" OR NOT output MATCHES "numcore smoke --device vulkan")
    message(FATAL_ERROR "With ${file} broken, smoke gave status ${result} and:\n${output}")
  endif()
endfunction()

expect_caught(portable/scan.h "if (place.part > 0)" "if (place.part > 1)" cumsum "elements are wrong")
expect_caught(portable/random.h "p.count - i64(" "p.count + i64(1) - i64(" "*uniform" "past the end")
