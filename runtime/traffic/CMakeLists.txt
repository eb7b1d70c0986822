# What recording, replaying and exploring the calls of an unchanged program have in common.
file(GLOB sources CONFIGURE_DEPENDS wire/*.cpp)
add_library(plait_wire STATIC ${sources})
plait_compile_like_base(plait_wire)
target_link_libraries(plait_wire PUBLIC plait_recording)

# The same for marks.
file(GLOB sources CONFIGURE_DEPENDS marks/*.cpp)
add_library(plait_marks STATIC ${sources})
plait_compile_like_base(plait_marks)
target_link_libraries(plait_marks PUBLIC plait_recording)

# What `plait traffic record` and `replay` preload. It runs on real threads, and has none of the scheduler's shims.
file(GLOB sources CONFIGURE_DEPENDS wire/live/*.cpp wire/shims/*.cpp marks/live/*.cpp ../memory/modules.cpp)
add_library(plait_traffic SHARED ${sources})
plait_compile_like_base(plait_traffic)
set_target_properties(plait_traffic PROPERTIES EXPORT_NAME traffic LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(plait_traffic PRIVATE plait_wire plait_marks Boost::headers)
target_link_options(plait_traffic PRIVATE -static-libstdc++
                    "LINKER:--exclude-libs,ALL,-Bsymbolic,-z,now,-z,defs,-z,nodelete,--gc-sections"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../exports.map"
                    "LINKER:--allow-multiple-definition")
add_library(plait::traffic ALIAS plait_traffic)

# <plait/traffic.hpp>, for a program that has marks and links nothing of Plait's.
add_library(plait_mark_headers INTERFACE)
add_library(plait::marks ALIAS plait_mark_headers)
set_target_properties(plait_mark_headers PROPERTIES EXPORT_NAME marks)
target_include_directories(plait_mark_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(plait_mark_headers INTERFACE cxx_std_17)
target_link_libraries(plait_traffic INTERFACE plait_mark_headers)

# A build whose paths `plait traffic classes` and `diff` can see. An optimiser would merge and copy branches.
add_library(plait_paths INTERFACE)
add_library(plait::paths ALIAS plait_paths)
set_target_properties(plait_paths PROPERTIES EXPORT_NAME paths)
target_compile_options(plait_paths INTERFACE -fsanitize-coverage=trace-pc -g -O0)
target_link_libraries(plait_paths INTERFACE plait_traffic)
