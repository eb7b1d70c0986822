# These tests compile their programs themselves, as a user would.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(suite sanitizers_test.GccSanitizers sanitizers_test.ClangSanitizers sanitizers_test.Refusals
              coverage_test.Coverage container_test.Containers matrix_test.Matrix)
  string(REGEX REPLACE ".*\\." "Toolchains." name ${suite})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
                       "BUILD_DIRECTORY=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/end_to_end")
endforeach()
set_tests_properties(Toolchains.Matrix PROPERTIES LABELS slow TIMEOUT 1800)
