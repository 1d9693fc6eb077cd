#include "model/formats/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "model/formats/text.hpp"

namespace nefsim::model {
namespace {

void write_text(std::string& out, std::string_view text) {
    out += '"';
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') out += '\\';
        if (static_cast<unsigned char>(letter) < 0x20) {
            out += fmt::format("\\u{:04x}", static_cast<int>(letter));
        } else {
            out += letter;
        }
    }
    out += '"';
}

void write_numbers(std::string& out, const Array& array, std::size_t axis, std::size_t& next) {
    if (axis == array.rank()) {
        fmt::format_to(std::back_inserter(out), "{}", array.values[next++]);
        return;
    }
    out += '[';
    for (std::size_t i = 0; i < array.shape[axis]; ++i) {
        if (i > 0) out += ", ";
        write_numbers(out, array, axis + 1, next);
    }
    out += ']';
}

void write(std::string& out, const Json& value, std::size_t depth, std::size_t line_depth);

void write_items(std::string& out, const Json& value, std::size_t depth, std::size_t line_depth) {
    const bool is_object = value.is(Json::Kind::object);
    const bool on_lines = depth < line_depth && !value.items.empty();
    out += is_object ? '{' : '[';
    for (const Json& item : value.items) {
        if (&item != value.items.data()) out += on_lines ? "," : ", ";
        if (on_lines) out += '\n' + std::string(2 * depth + 2, ' ');
        if (is_object) {
            write_text(out, item.key);
            out += ": ";
        }
        write(out, item, depth + 1, line_depth);
    }
    if (on_lines) out += '\n' + std::string(2 * depth, ' ');
    out += is_object ? '}' : ']';
}

void write(std::string& out, const Json& value, std::size_t depth, std::size_t line_depth) {
    std::size_t next = 0;
    switch (value.kind) {
        case Json::Kind::null: out += "null"; break;
        case Json::Kind::boolean: out += value.number != 0 ? "true" : "false"; break;
        case Json::Kind::number: out += fmt::format("{}", value.number); break;
        case Json::Kind::text: write_text(out, value.text); break;
        case Json::Kind::numbers: write_numbers(out, *value.numbers, 0, next); break;
        case Json::Kind::list:
        case Json::Kind::object: write_items(out, value, depth, line_depth); break;
    }
}

template <class Items>
auto place_of(Items& items, std::string_view name) {
    return std::ranges::partition_point(items, [name](const Json& item) { return item.key < name; });
}

}  // namespace

Json Json::of(double number, Location where) {
    return {.kind = Kind::number, .number = number, .where = std::move(where)};
}

Json Json::of(std::string text, Location where) {
    return {.kind = Kind::text, .text = std::move(text), .where = std::move(where)};
}

const Json* Json::find(std::string_view name) const {
    if (!is(Kind::object)) return nullptr;
    const auto place = place_of(items, name);
    return place != items.end() && place->key == name ? &*place : nullptr;
}

Json& Json::at(const std::string& name, const Location& origin) {
    auto place = place_of(items, name);
    if (place == items.end() || place->key != name) {
        place = items.insert(place, {.where = origin, .key = name, .key_where = origin});
    }
    return *place;
}

void Json::unpack() {
    if (!is(Kind::numbers)) return;
    const Shape inner(numbers->shape.begin() + 1, numbers->shape.end());
    const auto stride = static_cast<std::ptrdiff_t>(element_count(inner));
    for (auto first = numbers->values.begin(); first != numbers->values.end(); first += stride) {
        Json& item = items.emplace_back(of(*first, where));
        if (inner.empty()) continue;
        item.kind = Kind::numbers;
        item.numbers = share({inner, {first, first + stride}});
    }
    kind = Kind::list;
    numbers = nullptr;
}

std::string to_json_text(const Json& value, std::size_t line_depth) {
    std::string text;
    write(text, value, 0, line_depth);
    return text;
}

std::string describe(const Json& value) {
    switch (value.kind) {
        case Json::Kind::null:
        case Json::Kind::boolean: return to_json_text(value);
        case Json::Kind::number: return fmt::format("the number {}", value.number);
        case Json::Kind::text: return in_quotes(value.text);
        case Json::Kind::numbers: return "a list of numbers";
        case Json::Kind::list: return "a list";
        case Json::Kind::object: break;
    }
    return "an object";
}

}  // namespace nefsim::model
