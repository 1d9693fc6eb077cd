cmake_minimum_required(VERSION 3.22)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# C is enabled because FindHDF5 compiles a C program.
project(nefsim VERSION 0.2.0 LANGUAGES C CXX)

option(NEFSIM_TESTS "Build the tests" OFF)
option(NEFSIM_PYTHON "Build the Python module, as pip does" OFF)
option(NEFSIM_SELF_CONTAINED "Link for a wheel that holds its libraries, as scripts/wheel does" OFF)
# Most of a small file's time goes into the standard headers. So names in a folder's unnamed namespaces must differ.
option(CMAKE_UNITY_BUILD "Compile several files of a folder as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 13)
set(NEFSIM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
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
# What is installed still finds libraries outside the system's folders, such as those of a conda environment.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A compiler from a conda environment needs that environment's libraries, even if the system has them too.
if(DEFINED ENV{CONDA_PREFIX})
    set(conda_prefix "$ENV{CONDA_PREFIX}")
    cmake_path(IS_PREFIX conda_prefix "${CMAKE_CXX_COMPILER}" compiler_is_condas)
    if(compiler_is_condas)
        list(APPEND CMAKE_PREFIX_PATH "${conda_prefix}")
    endif()
endif()

find_package(Boost CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo>=1.16)
include(cmake/linear_algebra.cmake)
if(NEFSIM_SELF_CONTAINED)
    include(cmake/self_contained.cmake)
endif()
if(NEFSIM_SANITIZE)
    include(cmake/sanitize.cmake)
else()
    find_package(OpenMP REQUIRED COMPONENTS CXX)
endif()

function(use_common_headers target)
    if(TARGET common_headers)
        target_precompile_headers(${target} REUSE_FROM common_headers)
    endif()
endfunction()

add_subdirectory(lib)

file(GLOB app_sources CONFIGURE_DEPENDS app/*.cpp)
add_executable(nefsim ${app_sources})
target_link_libraries(nefsim PRIVATE nefsim_fit nefsim_plot CLI11::CLI11)
if(NOT NEFSIM_SANITIZE)
    target_compile_options(nefsim PRIVATE $<$<CONFIG:Release>:-O1>)  # the work is done in the libraries
endif()
# An edit to a command should not have to compile the parser.
set_source_files_properties(app/command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(NEFSIM_PYTHON)
    add_subdirectory(python)
endif()

include(cmake/install.cmake)

if(NEFSIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
