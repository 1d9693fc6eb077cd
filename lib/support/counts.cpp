#include "support/counts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace nefsim {

std::string describe_count(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", describe_count(count), noun, count == 1 ? "" : "s");
}

std::string first_names(std::vector<std::string> names, std::size_t most) {
    if (names.size() > most) {
        names.resize(most);
        names.emplace_back("...");
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace nefsim
