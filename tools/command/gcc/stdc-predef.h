/* GCC reads a header of this name before each file. Unlike one that a flag names, it leaves precompiled
 * headers usable.
 *
 * GCC expands a builtin of known size in place, after it has added the hooks, and no flag stops that where
 * the builtin is called by name, as in libstdc++ and in fortified headers. So these macros add a zero that
 * the compiler cannot know: the top bits of the thread pointer. */
#pragma GCC system_header

#include_next <stdc-predef.h>

#if defined(__SANITIZE_THREAD__) && __GNUC__ >= 11 && !defined(__clang__) && !defined(PLAIT_UNKNOWN_ZERO)
#define PLAIT_UNKNOWN_ZERO ((__SIZE_TYPE__)__builtin_thread_pointer() >> 48)
#define PLAIT_UNKNOWN_TEXT(text) ((const char*)((__SIZE_TYPE__)(text) ^ PLAIT_UNKNOWN_ZERO))

#define __builtin_memcpy(...) __builtin_memcpy(__VA_ARGS__ + PLAIT_UNKNOWN_ZERO)
#define __builtin_memmove(...) __builtin_memmove(__VA_ARGS__ + PLAIT_UNKNOWN_ZERO)
#define __builtin_memset(...) __builtin_memset(__VA_ARGS__ + PLAIT_UNKNOWN_ZERO)
/* This one may stand in a constant expression. */
#define __builtin_memcmp(...)                                                          \
  (__builtin_constant_p(__builtin_memcmp(__VA_ARGS__)) ? __builtin_memcmp(__VA_ARGS__) \
                                                       : __builtin_memcmp(__VA_ARGS__ + PLAIT_UNKNOWN_ZERO))

#define __builtin___memcpy_chk(to, from, size, room) \
  __builtin___memcpy_chk(to, from, (size) + PLAIT_UNKNOWN_ZERO, room)
#define __builtin___memmove_chk(to, from, size, room) \
  __builtin___memmove_chk(to, from, (size) + PLAIT_UNKNOWN_ZERO, room)
#define __builtin___memset_chk(to, byte, size, room) \
  __builtin___memset_chk(to, byte, (size) + PLAIT_UNKNOWN_ZERO, room)
#define __builtin___strncpy_chk(to, from, size, room) \
  __builtin___strncpy_chk(to, from, (size) + PLAIT_UNKNOWN_ZERO, room)
#define __builtin___strcpy_chk(to, from, room) __builtin___strcpy_chk(to, PLAIT_UNKNOWN_TEXT(from), room)
#define __builtin___strcat_chk(to, from, room) __builtin___strcat_chk(to, PLAIT_UNKNOWN_TEXT(from), room)
#endif
