set(topics posix standard_library time_and_spins descriptors sockets signals refusals)
list(TRANSFORM topics APPEND .cpp OUTPUT_VARIABLE sources)
add_executable(conformance main.cpp ${sources})
plait_compile_by_directory(conformance)
target_link_libraries(conformance PRIVATE plait::plait)
target_compile_options(conformance PRIVATE -O1 -g1 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
foreach(topic IN LISTS topics)
  add_test(NAME conformance.${topic} COMMAND conformance ${topic})
  set_tests_properties(conformance.${topic} PROPERTIES TIMEOUT 120)
endforeach()

# The standard library's part again, with the other compiler and the other library.
find_program(PLAIT_CLANG NAMES clang++-19 clang++)
if(PLAIT_CLANG)
  set(portable ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp ${CMAKE_CURRENT_SOURCE_DIR}/standard_library.cpp)
  add_custom_command(OUTPUT conformance_libcxx
    COMMAND ${CMAKE_COMMAND} -E env "CXX=${PLAIT_CLANG} -stdlib=libc++" $<TARGET_FILE:plait_command> c++
            -std=c++23 -fexperimental-library -O1 -g1 -I${PROJECT_SOURCE_DIR}/include ${portable} -o conformance_libcxx
    DEPENDS plait_command plait_runtime ${portable} conformance.hpp
    VERBATIM)
  add_custom_target(conformance_with_libcxx ALL DEPENDS conformance_libcxx)
  add_test(NAME conformance.libcxx COMMAND ${CMAKE_CURRENT_BINARY_DIR}/conformance_libcxx standard_library)
  set_tests_properties(conformance.libcxx PROPERTIES TIMEOUT 120)
endif()
