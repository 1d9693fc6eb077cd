#include "app/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/formats/text.hpp"
#include "support/error.hpp"
#include "support/parse_number.hpp"

namespace nefsim::app {
namespace {

[[noreturn]] void refuse(const std::string& name, const std::string& found, const std::string& wanted) {
    throw Error(Exit::bad_input, fmt::format("{} is '{}', but must be {}", name, found, wanted));
}

}  // namespace

std::vector<std::string> Arguments::all(const std::string& name) const {
    return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name) const { return has(name) ? values_.at(name).back() : ""; }

std::string Arguments::choice(const std::string& name, const std::vector<std::string>& allowed) const {
    std::string found = text(name);
    if (!found.empty() && std::ranges::find(allowed, found) == allowed.end()) {
        refuse(name, found, fmt::format("{}", fmt::join(allowed, " or ")));
    }
    return found;
}

std::optional<double> Arguments::number(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    const std::optional<double> number = parse_number<double>(text(name));
    if (!number || !std::isfinite(*number)) refuse(name, text(name), "a number");
    return number;
}

std::vector<double> Arguments::numbers(const std::string& name) const {
    std::vector<double> numbers;
    for (const std::string& list : all(name)) {
        for (std::size_t start = 0, end = 0; end < list.size(); start = end + 1) {
            end = std::min(list.find(',', start), list.size());
            const std::optional<double> number = parse_number<double>(model::trimmed(list.substr(start, end - start)));
            if (!number || !std::isfinite(*number)) refuse(name, list, "numbers with commas between them");
            numbers.push_back(*number);
        }
    }
    return numbers;
}

Arguments Arguments::without(const std::string& name) const {
    Arguments rest = *this;
    rest.values_.erase(name);
    return rest;
}

std::optional<std::uint64_t> Arguments::whole(const std::string& name, std::uint64_t least, std::uint64_t most) const {
    if (!has(name)) return std::nullopt;
    const std::optional<double> number = parse_number<double>(text(name));  // so that 1e6 works
    if (!number || *number != std::floor(*number) || *number < static_cast<double>(least) ||
        *number > static_cast<double>(most)) {
        refuse(name, text(name), fmt::format("a whole number from {} to {}", least, most));
    }
    return static_cast<std::uint64_t>(*number);
}

}  // namespace nefsim::app
