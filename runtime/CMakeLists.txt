find_package(fmt 9 REQUIRED)

# What every layer of the runtime is compiled with.
add_library(plait_layer INTERFACE)
target_include_directories(plait_layer INTERFACE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(plait_layer INTERFACE fmt::fmt-header-only)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_subdirectory(report)
