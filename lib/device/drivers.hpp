// Keeps the OpenCL drivers away from the settings in which they misbehave.
#pragma once
#include <string>

namespace nefsim::device {

/// Sets the drivers' environment variables and stack size, so call it before any other thread may read the environment,
/// and before anything else in this folder. Later calls do nothing.
void prepare_drivers();

/// The private folder in which PoCL compiles, removed at exit. Empty if no place could hold one.
/// PoCL lists no device if its folder is read-only, and aborts if it is full, is mounted noexec or holds a damaged
/// file. So it never gets a shared one, and our own cache keeps the binaries.
const std::string& compiler_folder();

/// Throws an `Error` if PoCL would fail to link a kernel, which it reports by aborting.
void require_pocl_tools(std::size_t source_bytes);

}  // namespace nefsim::device
