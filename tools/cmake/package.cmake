# `cpack` in the build directory makes a Debian package, and a tarball that works wherever it is unpacked.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The Plait project")
set(CPACK_PACKAGE_CONTACT "The Plait project" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_FILE_NAME plait-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
    "Plait runs a program's threads one step at a time and searches their schedules\n\
for deadlocks, failed assertions and data races, which it then replays.")
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see a library that is loaded on first use.
file(REAL_PATH ${PLAIT_LIBCAPSTONE} capstone)
string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "libcapstone\\1" CPACK_DEBIAN_PACKAGE_DEPENDS ${capstone})
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang, libgtest-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, pkgconf, gdb")
include(CPack)
