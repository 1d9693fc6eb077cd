#pragma once
#include <string_view>

namespace nefsim {

/// The text of a file that is built into the program, by its path in the repository: "kernels/neurons/lif.cl".
std::string_view embedded_file(std::string_view path);

std::string_view version();

}  // namespace nefsim
