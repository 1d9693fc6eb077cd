# A build under -DNEFSIM_SANITIZE=address,undefined, with Clang 16 or later. It is made to compile quickly:
# nothing is optimised, and the headers that nearly every file uses are compiled once.
if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "NEFSIM_SANITIZE needs Clang: add -DCMAKE_CXX_COMPILER=clang++-16")
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O0 -gline-tables-only -D_GLIBCXX_ASSERTIONS")
set(CMAKE_UNITY_BUILD OFF)  # which shows that each file still compiles alone
unset(CMAKE_CXX_COMPILER_LAUNCHER)  # ccache cannot share precompiled headers between folders
# A precompiled header serves only files with the same flags, which these would make differ.
unset(CMAKE_POSITION_INDEPENDENT_CODE)
unset(CMAKE_CXX_VISIBILITY_PRESET)
add_compile_options(-fsanitize=${NEFSIM_SANITIZE} -fno-sanitize-recover=all)
add_link_options(-fsanitize=${NEFSIM_SANITIZE})
find_program(LLD ld.lld)
if(LLD)
    add_link_options(-fuse-ld=lld)
endif()

# OpenMP's runtime is not instrumented, so its loops run on one thread. Its functions come from GCC, whose omp.h has
# an attribute that Clang lacks.
execute_process(COMMAND g++ -print-file-name=include/omp.h OUTPUT_VARIABLE omp_header OUTPUT_STRIP_TRAILING_WHITESPACE)
file(CONFIGURE OUTPUT openmp/omp.h CONTENT "#define __malloc__(...) __malloc__\n#include \"${omp_header}\"\n")
add_library(OpenMP::OpenMP_CXX INTERFACE IMPORTED)
target_include_directories(OpenMP::OpenMP_CXX INTERFACE ${CMAKE_BINARY_DIR}/openmp)
target_link_libraries(OpenMP::OpenMP_CXX INTERFACE gomp)

file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/empty.cpp CONTENT "")
add_library(common_headers OBJECT ${CMAKE_BINARY_DIR}/empty.cpp)
target_link_libraries(common_headers PRIVATE fmt::fmt)
target_precompile_headers(
    common_headers PRIVATE
    <algorithm> <array> <atomic> <chrono> <cmath> <complex> <deque> <filesystem> <fstream> <functional> <future> <map>
    <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map>
    <unordered_set> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)
