cmake_minimum_required(VERSION 3.22)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# C is enabled because FindHDF5 compiles a C program.
project(nefsim VERSION 0.1.0 LANGUAGES C CXX)

option(NEFSIM_TESTS "Build the tests" OFF)
option(NEFSIM_PYTHON "Build the Python module, as pip does" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Fused multiply-adds would change seeded draws and rate curves in the last bit.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
# The Python module is linked from the same objects as the program. Hidden symbols keep their calls direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LINEAR_ALGEBRA REQUIRED IMPORTED_TARGET openblas lapacke)

add_subdirectory(lib)

file(GLOB app_sources CONFIGURE_DEPENDS app/*.cpp)
if(app_sources)
    add_executable(nefsim ${app_sources})
    target_link_libraries(nefsim PRIVATE nefsim_run CLI11::CLI11)
endif()

if(NEFSIM_PYTHON)
    add_subdirectory(python)
endif()

if(NEFSIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
