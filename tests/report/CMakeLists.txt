find_package(nlohmann_json 3.10 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The tests look up their own lines, so they need debug information and every call in its place.
add_library(report_samples STATIC samples.cpp script.cpp)
target_compile_options(report_samples PUBLIC -O0 -g)
target_link_libraries(report_samples PUBLIC plait_report)

add_executable(report_test formats_test.cpp stack_catalogue_test.cpp symbols_test.cpp text_test.cpp
               ${PROJECT_SOURCE_DIR}/runtime/execution/stack_catalogue.cpp)
plait_compile_by_directory(report_test)
target_link_libraries(report_test PRIVATE report_samples nlohmann_json::nlohmann_json GTest::gmock_main)
target_compile_definitions(report_test PRIVATE SCENES="${CMAKE_CURRENT_BINARY_DIR}"
                           SCENES_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/scenes.cpp")
set_target_properties(report_test PROPERTIES ENABLE_EXPORTS ON)
gtest_discover_tests(report_test NO_PRETTY_VALUES)

# A user's program, as each compiler builds it. Its calls to lock and allocate go to symbols_test.cpp.
function(add_scenes name compiler)
  add_custom_command(OUTPUT ${name}.so DEPENDS scenes.cpp
    COMMAND ${compiler} -std=c++20 -shared -fPIC -Wl,-Bsymbolic,--wrap=pthread_mutex_lock,--wrap=_Znwm ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/scenes.cpp -o ${name}.so)
  target_sources(report_test PRIVATE ${name}.so)
  set_source_files_properties(${name}.so PROPERTIES HEADER_FILE_ONLY ON)
endfunction()
find_program(PLAIT_TEST_GCC g++ REQUIRED)
find_program(PLAIT_TEST_CLANG NAMES clang++-19 clang++ REQUIRED)
add_scenes(gcc_O0 ${PLAIT_TEST_GCC} -g -O0)
add_scenes(gcc_O2 ${PLAIT_TEST_GCC} -g -O2)
add_scenes(clang_O0 ${PLAIT_TEST_CLANG} -g -O0)
add_scenes(clang_O2 ${PLAIT_TEST_CLANG} -g -O2)
add_scenes(no_debug ${PLAIT_TEST_GCC} -O0)

add_executable(report_sample_pages sample_pages.cpp)
target_link_libraries(report_sample_pages PRIVATE report_samples)
add_test(NAME TimelinePage
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py $<TARGET_FILE:report_sample_pages>)
