find_package(nlohmann_json 3.10 REQUIRED)
find_library(PLAIT_LIBDW dw REQUIRED)

# Puts the timeline page together as one string literal, and again whenever one of its parts changes.
set(page_parts page.html page.css elements.js history.js timeline.js panels.js main.js)
foreach(part IN LISTS page_parts)
  file(READ page/${part} ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)

add_library(plait_report STATIC
  report.cpp
  json/chrome_trace.cpp json/page_data.cpp json/result.cpp
  page/excerpts.cpp page/page.cpp
  story/failure_place.cpp
  story/holds.cpp story/internals.cpp story/object_names.cpp story/phrases.cpp story/places.cpp
  story/quantities.cpp story/story.cpp story/summary.cpp story/thread_names.cpp story/waiting.cpp
  symbols/access_path.cpp symbols/debug_info.cpp symbols/function_names.cpp symbols/heap_types.cpp
  symbols/modules.cpp symbols/names_in_race.cpp symbols/origin.cpp symbols/symbolizer.cpp symbols/variables.cpp
  text/abridging.cpp text/passages.cpp text/sheet.cpp text/story_table.cpp text/terminal.cpp text/thread_table.cpp)
plait_compile_like_base(plait_report)
target_include_directories(plait_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(plait_report PUBLIC plait_layer PRIVATE nlohmann_json::nlohmann_json ${PLAIT_LIBDW})
