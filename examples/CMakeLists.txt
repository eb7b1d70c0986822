find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Reports take their lines and names from debug information.
add_compile_options(-O1 -g)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(directory ${list} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
