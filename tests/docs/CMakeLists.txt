# One process runs all the snippets, so that those in C++ are compiled once.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(suite Pages Snippets)
  string(TOLOWER ${suite}_test module)
  add_test(NAME Docs.${suite} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(harness ${PROJECT_SOURCE_DIR}/tests/end_to_end:${PROJECT_SOURCE_DIR}/tests/traffic_wire)
  set_tests_properties(Docs.${suite} PROPERTIES ENVIRONMENT
    "BUILD_DIRECTORY=${PROJECT_BINARY_DIR};PYTHONPATH=${harness};CPLUS_INCLUDE_PATH=${CONCURRENT_QUEUE_DIRECTORY}")
endforeach()
