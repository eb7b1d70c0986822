// Turns the names of up to 32 members into their descriptions. C++17 has no loop for that.
#pragma once

#define PLAIT_MEMBERS_1_(T, name) ::plait::traffic::detail::member(#name, &T::name)
#define PLAIT_MEMBERS_2_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_1_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_3_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_2_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_4_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_3_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_5_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_4_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_6_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_5_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_7_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_6_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_8_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_7_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_9_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_8_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_10_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_9_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_11_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_10_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_12_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_11_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_13_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_12_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_14_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_13_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_15_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_14_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_16_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_15_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_17_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_16_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_18_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_17_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_19_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_18_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_20_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_19_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_21_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_20_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_22_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_21_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_23_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_22_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_24_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_23_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_25_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_24_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_26_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_25_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_27_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_26_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_28_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_27_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_29_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_28_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_30_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_29_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_31_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_30_(T, __VA_ARGS__)
#define PLAIT_MEMBERS_32_(T, name, ...) PLAIT_MEMBERS_1_(T, name), PLAIT_MEMBERS_31_(T, __VA_ARGS__)

#define PLAIT_33RD_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, \
                    a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, count, ...)          \
  PLAIT_MEMBERS_##count##_
#define PLAIT_MEMBERS_(T, ...)                                                                             \
  PLAIT_33RD_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, \
              12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(T, __VA_ARGS__)
