#include "types/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "types/equations.hpp"
#include "types/registry.hpp"

namespace nefsim::types {
namespace {

std::string array_text(const Array& array) {
    constexpr std::size_t longest_listed = 6;
    if (array.rank() == 0) return fmt::format("{}", array.values[0]);
    if (array.rank() > 1) return describe(array.shape) + " values";
    return array.size() > longest_listed ? describe(array.shape) : fmt::format("[{}]", fmt::join(array.values, ", "));
}

std::string object_text(const Object& object) {
    std::vector<std::string> settings;
    for (const Field& field : object.type->fields) {
        const Value& value = object[field.name];
        const Value& fallback = field.fallback_from.empty() ? field.fallback : object[field.fallback_from];
        if (value.digest() != fallback.digest()) settings.push_back(field.name + "=" + to_text(value));
    }
    return settings.empty() ? object.name() : fmt::format("{}({})", object.name(), fmt::join(settings, ", "));
}

}  // namespace

Value::Value(ArrayPtr array) {
    if (array) held_ = std::move(array);
}

Value::Value(ObjectPtr object) {
    if (object) held_ = std::move(object);
}

Value::Value(ValueMap map) : held_(std::make_shared<const ValueMap>(std::move(map))) {}

Digest Value::digest() const {
    Digest digest;
    digest.add(held_.index());
    if (is_flag()) digest.add(flag());
    if (is_word()) digest.add(word());
    if (is_array()) digest.add(*array());
    if (is_object()) digest.add(object()->digest);
    if (is_map()) {
        for (const auto& [name, value] : map()) digest.add(name).add(value.digest());
    }
    return digest;
}

const std::string& Object::name() const { return equations ? equations->name : type->name; }

bool Object::is(std::string_view type_name) const { return !equations && type->name == type_name; }

bool Object::has_field(std::string_view field) const { return type->find_field(field) != nullptr; }

const Value& Object::operator[](std::string_view field) const {
    const Field* found = type->find_field(field);
    if (!found) throw std::logic_error(fmt::format("{} has no field '{}'", name(), field));
    return values.at(found - type->fields.data());
}

std::vector<std::size_t> Object::counts(std::string_view field) const {
    const std::vector<double>& numbers = (*this)[field].array()->values;
    return {numbers.begin(), numbers.end()};
}

ArrayPtr Object::array(std::string_view field) const {
    const Value& value = (*this)[field];
    return value.is_none() ? nullptr : value.array();
}

ObjectPtr Object::object(std::string_view field) const {
    const Value& value = (*this)[field];
    return value.is_none() ? nullptr : value.object();
}

std::string to_text(const Value& value) {
    if (value.is_none()) return "null";
    if (value.is_flag()) return value.flag() ? "true" : "false";
    if (value.is_word()) return fmt::format("\"{}\"", value.word());
    if (value.is_array()) return array_text(*value.array());
    if (value.is_object()) return object_text(*value.object());
    std::vector<std::string> entries;
    for (const auto& [name, entry] : value.map()) entries.push_back(name + ": " + to_text(entry));
    return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

}  // namespace nefsim::types
