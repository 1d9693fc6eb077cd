# The Debian package that `cpack` makes of what is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT nefsim CACHE STRING "The Maintainer field of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL simulator of Nengo-style spiking neural networks")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Compiles a network of the Neural Engineering Framework, described in JSON,
into one OpenCL program for a GPU or CPU, and streams its probes to an HDF5
file. The manual and examples are in /usr/share/nefsim.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The driver is loaded at run time, so dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
# Figures take the font that stands in for Helvetica, and this one has its widths.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-liberation")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, python3-h5py")
include(CPack)
