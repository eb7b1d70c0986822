find_package(benchmark CONFIG QUIET)
if(benchmark_FOUND)
  find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
  add_test(NAME Benchmark.Script COMMAND Python3::Interpreter -B -m unittest script_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Benchmark.Script PROPERTIES ENVIRONMENT
                       "BUILD_DIRECTORY=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/end_to_end")
endif()
