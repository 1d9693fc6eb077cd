// Text for programs.
#pragma once
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/provenance.hpp"

namespace nefsim::app {

/// A value as JSON text. NaN and infinity become null, and bytes that are not UTF-8 become U+FFFD.
/// This keeps the JSON library, which is slow to compile, in one file.
class Json {
public:
    using Field = std::pair<std::string, Json>;

    Json() = default;
    Json(bool value) : text_(value ? "true" : "false") {}
    Json(std::integral auto value) : text_(std::to_string(value)) {}
    Json(double value);
    Json(const std::string& value);
    Json(const char* value) : Json(std::string(value)) {}

    static Json list(const std::vector<Json>& items);
    static Json object(const std::vector<Field>& fields);

    const std::string& text() const { return text_; }

private:
    std::string text_ = "null";
};

/// A number, nested lists of them, or else text.
Json to_json(const Parameter& parameter);

/// A list of objects with `file`, `line`, `column` and `message`.
Json to_json(const std::vector<Problem>& problems);

}  // namespace nefsim::app
