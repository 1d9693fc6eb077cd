// The files that PoCL compiles into, as one cache entry. Asking PoCL for a program's binary instead would compile
// every kernel once more, for an unknown work-group size.
#pragma once
#include <set>
#include <string>
#include <string_view>

namespace nefsim::device {

using FileNames = std::set<std::string>;  // relative to `compiler_folder`

FileNames list_pocl_files();

/// Empty if a file cannot be read.
std::string pack_pocl_files(const FileNames& names);

/// Returns the files that it wrote. Each is whole or missing, and PoCL compiles a missing one again.
FileNames unpack_pocl_files(std::string_view packed);

}  // namespace nefsim::device
