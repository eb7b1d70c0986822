find_package(nlohmann_json 3.10 REQUIRED)
find_library(PLAIT_LIBDW dw REQUIRED)

add_library(plait_report STATIC report.cpp)
target_link_libraries(plait_report PUBLIC plait_layer PRIVATE nlohmann_json::nlohmann_json ${PLAIT_LIBDW})
