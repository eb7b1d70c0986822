find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(directory ${list} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
