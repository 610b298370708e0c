# Read by cpack. The other processor's runtime is only linked here, so the
# package must not depend on that processor's C library.
file(GLOB CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS /usr/*-linux-gnu/lib)
set(SHLIBDEPS_EXECUTABLE dpkg-shlibdeps -xlibc6:)
