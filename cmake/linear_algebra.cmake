# Defines PkgConfig::LINEAR_ALGEBRA. conda-forge's OpenBLAS includes LAPACKE; Debian has it as a library of its own.
include(CheckFunctionExists)
include(CMakePushCheckState)

pkg_check_modules(OPENBLAS REQUIRED openblas)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES ${OPENBLAS_LINK_LIBRARIES})
check_function_exists(LAPACKE_dgetrf OPENBLAS_HAS_LAPACKE)
cmake_pop_check_state()

if(OPENBLAS_HAS_LAPACKE)
    pkg_check_modules(LINEAR_ALGEBRA REQUIRED IMPORTED_TARGET openblas)
else()
    pkg_check_modules(LINEAR_ALGEBRA REQUIRED IMPORTED_TARGET openblas lapacke)
endif()
