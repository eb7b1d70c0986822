# As it would run in production: with marks, and nothing of Plait's linked.
add_executable(marked_shop shop.cpp)
target_link_libraries(marked_shop PRIVATE plait::marks)

# Two builds for `plait traffic classes` and `diff`.
add_executable(marked_shop_old shop.cpp)
target_link_libraries(marked_shop_old PRIVATE plait::paths)
add_executable(marked_shop_new shop.cpp)
target_link_libraries(marked_shop_new PRIVATE plait::paths)
target_compile_definitions(marked_shop_new PRIVATE BULK_PERCENT=15)

# These need a recording, so tests/traffic_marks makes one and runs them.
add_executable(marked_shop_test shop_test.cpp)
target_link_libraries(marked_shop_test PRIVATE plait::gtest GTest::gtest_main)

foreach(name shop shop_old shop_new shop_test)
  set_target_properties(marked_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
configure_file(prices.txt . COPYONLY)
configure_file(shop.rules . COPYONLY)
