include(${CMAKE_CURRENT_LIST_DIR}/plaitTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/plaitHooks.cmake)

# Only plait::gtest needs it, and the project may bring its own later.
if(NOT TARGET GTest::gtest)
  find_package(GTest CONFIG QUIET)
endif()
