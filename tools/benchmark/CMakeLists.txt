find_package(benchmark CONFIG QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Google Benchmark is missing, so the benchmarks are left out")
  return()
endif()
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
find_package(GTest CONFIG REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmark)
add_compile_options(-O2 -UNDEBUG)

# Never instrumented, so that the switch is the same yardstick for both programs.
add_library(benchmark_measure STATIC measure.cpp)
target_link_libraries(benchmark_measure PUBLIC benchmark::benchmark plait::runtime PRIVATE Boost::context)

add_executable(workload_no_hooks workload.cpp)
target_link_libraries(workload_no_hooks PRIVATE Threads::Threads)
add_executable(workload_hooks workload.cpp)
plait_instrument(workload_hooks)

foreach(build IN ITEMS no_hooks hooks)
  add_executable(workload_gtest_${build} workload_gtest.cpp)
  target_link_libraries(workload_gtest_${build} PRIVATE plait::runtime GTest::gtest_main)
endforeach()
plait_instrument(workload_gtest_hooks)

add_executable(benchmark_no_hooks speed.cpp scale.cpp)
add_executable(benchmark_hooks speed.cpp scale.cpp primitives.cpp latency.cpp finding.cpp)
target_compile_options(benchmark_hooks PRIVATE -g)
target_include_directories(benchmark_hooks PRIVATE ${PROJECT_SOURCE_DIR}/examples)
plait_instrument(benchmark_hooks)

foreach(build IN ITEMS no_hooks hooks)
  target_link_libraries(benchmark_${build} PRIVATE benchmark_measure)
  add_dependencies(benchmark_${build} workload_${build} workload_gtest_${build} plait_command)
  set(paths PLAIT_COMMAND="$<TARGET_FILE:plait_command>" WORKLOAD="$<TARGET_FILE:workload_${build}>"
      WORKLOAD_GTEST="$<TARGET_FILE:workload_gtest_${build}>" ONE_TEST="${CMAKE_CURRENT_SOURCE_DIR}/one_test.cpp")
  target_compile_definitions(benchmark_${build} PRIVATE ${paths})
  add_test(NAME Benchmark.Runs.${build} COMMAND benchmark_${build} --benchmark_min_time=0.001 --seeds=1
           "--benchmark_filter=^(speed|step|start|detector)/|^threads/.*/3/|^strategy/.*/3/m|^find/auto/(setters|two_stage|depth)/3/")
endforeach()

add_custom_target(benchmarks DEPENDS benchmark_no_hooks benchmark_hooks)

add_executable(benchmark_marks marks.cpp)
target_link_libraries(benchmark_marks PRIVATE benchmark::benchmark plait::traffic)
add_test(NAME Benchmark.Runs.marks COMMAND benchmark_marks --benchmark_min_time=0.001)
add_dependencies(benchmarks benchmark_marks)
