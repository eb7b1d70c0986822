find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
add_test(NAME Layers.IncludesPointOneWay COMMAND Python3::Interpreter -B -m unittest layers_test
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
