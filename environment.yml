# Everything that nefsim needs to be built and run, for a machine where you are not root. See docs/start/install.md.
name: nefsim
channels:
  - conda-forge
dependencies:
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - cairo
  - cli11
  - clhpp
  - eigen
  - fmt
  - hdf5
  - libiconv
  - libboost-devel
  - nlohmann_json
  - ocl-icd
  - ocl-icd-system  # makes the drivers in /etc/OpenCL/vendors visible, such as a GPU's
  - openblas
  - xxhash
  - pocl-cpu
  # cairo's pkg-config file needs theirs
  - expat
  - freetype
  - xorg-xorgproto
  - zlib
