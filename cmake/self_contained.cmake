# For the wheel that scripts/wheel builds on Debian. It links three libraries statically, and so leaves out the parts
# that nefsim does not use: HDF5's would bring curl with some 25 others, cairo's X11, and LAPACKE's a second BLAS.
find_library(HDF5_ARCHIVE libhdf5_serial.a REQUIRED)
find_library(HDF5_HL_ARCHIVE libhdf5_serial_hl.a REQUIRED)
find_library(CAIRO_ARCHIVE libcairo.a REQUIRED)
find_library(LAPACKE_ARCHIVE liblapacke.a REQUIRED)

add_library(streams STATIC cmake/streams.c)
set_target_properties(streams PROPERTIES UNITY_BUILD OFF)
target_link_options(streams INTERFACE LINKER:--wrap=stdin,--wrap=stdout,--wrap=stderr)

set_target_properties(hdf5::hdf5 PROPERTIES IMPORTED_LOCATION ${HDF5_ARCHIVE} INTERFACE_LINK_LIBRARIES "streams;sz;z")
set_target_properties(hdf5::hdf5_hl PROPERTIES IMPORTED_LOCATION ${HDF5_HL_ARCHIVE} INTERFACE_LINK_LIBRARIES hdf5::hdf5)
set_target_properties(PkgConfig::CAIRO PROPERTIES
                      INTERFACE_LINK_LIBRARIES "${CAIRO_ARCHIVE};pixman-1;fontconfig;freetype;png16;z")
set_target_properties(PkgConfig::LINEAR_ALGEBRA PROPERTIES
                      INTERFACE_LINK_LIBRARIES "${LAPACKE_ARCHIVE};${OPENBLAS_LINK_LIBRARIES}")
# No other HDF5 in the process, such as h5py's, may take the place of ours or be replaced by it.
add_link_options(LINKER:--exclude-libs,ALL)

add_library(named_drivers STATIC cmake/named_drivers.cpp)
set_target_properties(named_drivers PROPERTIES UNITY_BUILD OFF)
target_link_options(named_drivers INTERFACE LINKER:--wrap=clGetPlatformIDs)
target_link_libraries(named_drivers PRIVATE nefsim_support ${OpenCL_LIBRARIES})
set_property(TARGET OpenCL::OpenCL APPEND PROPERTY INTERFACE_LINK_LIBRARIES named_drivers)

# The machine may have no fonts, and no configuration for them.
set(fonts /usr/share/fonts/truetype/liberation2)
install(FILES cmake/fonts.conf ${fonts}/LiberationSans-Regular.ttf ${fonts}/LiberationSans-Bold.ttf
        DESTINATION nefsim/fonts)
