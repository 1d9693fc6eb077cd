#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>

// For LeakSanitizer: PoCL's compiler does not free all that it takes.
extern "C" const char* __lsan_default_suppressions() { return "leak:libpocl\nleak:libLLVM\nleak:libclang\n"; }

// LLVM replaces a thread's signal stack, which AddressSanitizer would then try to unmap.
extern "C" const char* __asan_default_options() { return "use_sigaltstack=0"; }
