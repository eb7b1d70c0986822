find_package(nlohmann_json 3.10 REQUIRED)
find_library(PLAIT_LIBPCRE2 pcre2-8 REQUIRED)

# The file format, the rules and comparison, for both libraries and the command.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(plait_recording STATIC ${sources})
plait_compile_like_base(plait_recording)
target_link_libraries(plait_recording PUBLIC plait_base nlohmann_json::nlohmann_json PRIVATE ${PLAIT_LIBPCRE2})
