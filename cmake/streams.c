// Debian compiles HDF5's archives for programs, so they expect the standard streams in the file that they are linked
// into. These copies, which the linker's --wrap puts in their place, let them go into the Python module too.
#include <stdio.h>

extern FILE *__real_stdin, *__real_stdout, *__real_stderr;
FILE *__wrap_stdin, *__wrap_stdout, *__wrap_stderr;

__attribute__((constructor(101))) static void copy_streams(void) {
    __wrap_stdin = __real_stdin;
    __wrap_stdout = __real_stdout;
    __wrap_stderr = __real_stderr;
}
