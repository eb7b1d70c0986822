add_executable(conversation_test conversation_test.cpp)
target_compile_options(conversation_test PRIVATE -O0)
target_link_libraries(conversation_test PRIVATE plait_wire GTest::gtest_main)
gtest_discover_tests(conversation_test)

add_executable(wire_client client.cpp)
target_compile_options(wire_client PRIVATE -O1 -g -UNDEBUG -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
add_executable(wire_marked marked_client.cpp)
target_compile_options(wire_marked PRIVATE -O0)
target_link_libraries(wire_marked PRIVATE plait::marks)
add_executable(wire_static static_client.c)
target_link_options(wire_static PRIVATE -static)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(suite replay_test.Sockets replay_test.Differences replay_test.Seal replay_test.Files replay_test.DebianPrograms
              explore_test.Orders explore_test.Campaigns explore_test.Faults explore_test.Tokens)
  string(REGEX REPLACE ".*\\." "Wire." name ${suite})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "BUILD_DIRECTORY=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/end_to_end")
endforeach()
