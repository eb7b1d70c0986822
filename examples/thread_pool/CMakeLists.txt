add_example(pool_test Pool.ShutsDownWithoutLock "plait: Deadlock.*pool.hpp:[0-9]+.*Replay: ")
