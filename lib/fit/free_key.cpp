#include "fit/free_key.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "expr/evaluate.hpp"
#include "model/formats/text.hpp"
#include "support/error.hpp"

namespace nefsim::fit {
namespace {

double bound_in(const std::string& text, const Location& where) {
    ArrayPtr value;
    try {
        value = expr::evaluate(*expr::parse(text), {});
    } catch (const Error&) {
        // What a bound must be is more helpful than what an expression may be.
    }
    if (value && value->rank() == 0 && std::isfinite(value->values[0])) return value->values[0];
    throw Error(where,
                fmt::format("the bound '{}' is no number\nwrite the range like 0.2:0.8, or 1e-5:1e-3:log", text));
}

}  // namespace

double FreeKey::value_at(double share) const {
    const bool is_inside = share > 0 && share < 1;
    const double value = is_logarithmic && is_inside ? std::exp(std::lerp(std::log(low), std::log(high), share))
                                                     : std::lerp(low, high, share);
    return std::clamp(is_whole ? std::round(value) : value, low, high);
}

double FreeKey::share_of(double value) const {
    return is_logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

FreeKey parse_free(const std::string& text) {
    const std::size_t equals = text.find('=');
    std::vector<std::string> parts(1);
    for (const char letter : equals == std::string::npos ? "" : text.substr(equals + 1)) {
        if (letter == ':') {
            parts.emplace_back();
        } else {
            parts.back() += letter;
        }
    }
    FreeKey key{std::string(model::trimmed(std::string_view(text).substr(0, equals)))};
    key.is_logarithmic = parts.size() == 3 && model::trimmed(parts[2]) == "log";
    if (key.name.empty() || parts.size() != (key.is_logarithmic ? 3 : 2)) {
        throw Error(
            Exit::bad_input,
            fmt::format("--free is '{}', but must be KEY=LOW:HIGH or KEY=LOW:HIGH:log, such as tau=0.01:0.2", text));
    }
    const Location where{std::make_shared<const std::string>("--free " + key.name)};
    key.low = bound_in(parts[0], where);
    key.high = bound_in(parts[1], where);
    if (key.low >= key.high) {
        throw Error(where, fmt::format("the low bound {} is not below the high one, {}\n{}", key.low, key.high,
                                       key.low == key.high ? "--set gives a key one value" : "swap them"));
    }
    if (key.is_logarithmic && key.low <= 0)
        throw Error(where, fmt::format("the low bound is {}, but :log needs one above 0", key.low));
    return key;
}

}  // namespace nefsim::fit
