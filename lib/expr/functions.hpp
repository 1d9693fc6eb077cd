#pragma once
#include <optional>
#include <string_view>
#include <vector>

#include "expr/algebra.hpp"

namespace nefsim::expr {

/// A function that expressions can call.
struct Function {
    std::string_view usage;  // "atan2(y, x)", which also gives its name
    std::size_t fewest_arguments = 1;
    std::size_t most_arguments = 1;
    std::optional<Op> op;  // what it does, if it has no `build`
    Value (*build)(Algebra&, const std::vector<Value>& arguments) = nullptr;
    bool takes_axis = false;

    std::string_view name() const { return usage.substr(0, usage.find('(')); }
};

bool is_function(std::string_view name);

/// Only pointer expressions have these two, and nothing in this folder computes them.
inline constexpr Function pointer_inverse{"~"};
inline constexpr Function pointer_normalize{"normalize(a)"};

/// These three throw a Mistake.
const Function& find_function(std::string_view name);
const Function& find_pointer_function(std::string_view name);
void check_argument_count(const Function& function, std::size_t count);

}  // namespace nefsim::expr
