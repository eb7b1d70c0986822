# What recording, replaying and exploring the calls of an unchanged program have in common.
file(GLOB sources CONFIGURE_DEPENDS wire/*.cpp)
add_library(plait_wire STATIC ${sources})
target_link_libraries(plait_wire PUBLIC plait_recording)

# What `plait traffic record` and `replay` preload. It runs on real threads, and has none of the scheduler's shims.
file(GLOB sources CONFIGURE_DEPENDS wire/live/*.cpp wire/shims/*.cpp marks/live/*.cpp)
add_library(plait_traffic SHARED ${sources})
set_target_properties(plait_traffic PROPERTIES EXPORT_NAME traffic LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(plait_traffic PRIVATE plait_wire)
target_link_options(plait_traffic PRIVATE -static-libstdc++
                    "LINKER:--exclude-libs,ALL,-Bsymbolic,-z,now,-z,defs,-z,nodelete,--gc-sections"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../exports.map"
                    "LINKER:--allow-multiple-definition")
