#pragma once
#include "types/value.hpp"

namespace nefsim::types {

/// Coefficients in descending powers, without leading zeros. The denominator starts with 1, unless it is empty.
struct TransferFunction {
    std::vector<double> numerator;
    std::vector<double> denominator;
};

TransferFunction transfer_function(const Object& linear_filter);

}  // namespace nefsim::types
