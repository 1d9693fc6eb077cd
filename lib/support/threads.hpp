#pragma once
#include <cstddef>
#include <functional>

namespace nefsim {

std::size_t core_count();

/// Calls `work` for 0 ... count - 1, each on a thread of its own, and throws what the first to fail threw.
/// A build on such a thread uses only that thread.
void on_threads(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace nefsim
