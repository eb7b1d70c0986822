find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Reports take their lines and names from debug information.
add_compile_options(-O1 -g)

# Builds NAME.cpp. The test FAILING has to fail with a report that matches REPORT, and the others to pass.
function(add_example name failing report)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE plait::gtest GTest::gtest_main)
  gtest_discover_tests(${name} TEST_FILTER -${failing})
  add_test(NAME ${failing}.IsRefuted COMMAND ${name} --gtest_filter=${failing})
  set_tests_properties(${failing}.IsRefuted PROPERTIES PASS_REGULAR_EXPRESSION "${report}")
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(directory ${list} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
