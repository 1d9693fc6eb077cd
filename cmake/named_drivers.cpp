// The wheel brings Debian's OpenCL loader, which ignores OCL_ICD_FILENAMES. Containers name NVIDIA's driver by that
// variable, so a run would end up on the CPU. The loader therefore first looks into a folder that registers those too.
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "support/environment.hpp"

extern "C" std::int32_t __real_clGetPlatformIDs(std::uint32_t room, void* platforms, std::uint32_t* count);

namespace {

namespace fs = std::filesystem;
using nefsim::environment;

bool load_named_drivers() {
    const std::string named = environment("OCL_ICD_FILENAMES"), chosen = environment("OCL_ICD_VENDORS");
    if (named.empty() || !(chosen.empty() || fs::is_directory(chosen))) return false;
    std::string folder = fs::temp_directory_path() / "nefsim-drivers-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr)
        throw fs::filesystem_error("mkdtemp", folder, {errno, std::generic_category()});
    std::stringstream libraries;
    std::error_code if_missing;
    for (const auto& entry : fs::directory_iterator(chosen.empty() ? "/etc/OpenCL/vendors" : chosen, if_missing)) {
        std::string library;
        if (entry.path().extension() == ".icd" && std::getline(std::ifstream(entry.path()), library))
            libraries << library << ':';
    }
    libraries << named;
    // One file for each name, or the loader would list a driver twice.
    for (std::string library; std::getline(libraries, library, ':');)
        std::ofstream(folder / fs::path(library).filename().concat(".icd")) << library << '\n';

    setenv("OCL_ICD_VENDORS", folder.c_str(), 1);
    std::uint32_t count = 0;
    __real_clGetPlatformIDs(0, nullptr, &count);
    chosen.empty() ? unsetenv("OCL_ICD_VENDORS") : setenv("OCL_ICD_VENDORS", chosen.c_str(), 1);
    fs::remove_all(folder);
    return true;
}

}  // namespace

extern "C" std::int32_t __wrap_clGetPlatformIDs(std::uint32_t room, void* platforms, std::uint32_t* count) {
    [[maybe_unused]] static const bool once = load_named_drivers();
    return __real_clGetPlatformIDs(room, platforms, count);
}
