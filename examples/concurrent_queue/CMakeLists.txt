find_path(CONCURRENT_QUEUE_DIRECTORY blockingconcurrentqueue.h PATH_SUFFIXES concurrentqueue concurrentqueue/moodycamel)
if(NOT CONCURRENT_QUEUE_DIRECTORY)
  message(STATUS "Leaving out the concurrent_queue example, which needs libconcurrentqueue-dev")
  return()
endif()

add_example(queue_test ConcurrentQueue.EndMarkerComesLast "plait: Assertion.*queue_test.cpp:[0-9]+.*Replay: ")
target_include_directories(queue_test SYSTEM PRIVATE ${CONCURRENT_QUEUE_DIRECTORY})
