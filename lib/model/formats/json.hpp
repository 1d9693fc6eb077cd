// A JSON tree that remembers where each value was written.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "support/array.hpp"
#include "support/error.hpp"

namespace nefsim::model {

struct Json {
    enum class Kind : std::uint8_t {
        null,
        boolean,
        number,
        text,
        numbers,  // a list of plain numbers, or of such lists with one shape: kept as one array
        list,     // any other list
        object,
    };

    Kind kind = Kind::null;
    double number = 0;  // also of a boolean
    std::string text;
    ArrayPtr numbers;
    std::vector<Json> items;  // those of an object are sorted by key
    Location where;
    std::string key;  // within an object
    Location key_where;

    static Json of(double number, Location where);
    static Json of(std::string text, Location where);

    bool is(Kind wanted) const { return kind == wanted; }
    bool is_list() const { return is(Kind::list) || is(Kind::numbers); }

    /// The value of an object's key; null if there is none, or if this is no object.
    const Json* find(std::string_view name) const;
    /// The same, but a missing key is added, as null.
    Json& at(const std::string& name, const Location& origin);
    /// Turns Kind::numbers into Kind::list.
    void unpack();
};

/// Accepts comments and trailing commas. Throws Error for bad syntax, duplicate keys and deep nesting.
/// Every location is in the file of `file`.
Json parse_json(std::string text, const Location& file);

/// Strict JSON with sorted keys, so that equal trees give equal text. Items of the outer `line_depth` levels get a line
/// each.
std::string to_json_text(const Json& value, std::size_t line_depth = 0);

/// "the number 3", "a list" and so on, for messages.
std::string describe(const Json& value);
using nefsim::describe;  // of a shape, which the above would hide

}  // namespace nefsim::model
