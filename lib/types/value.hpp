#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/array.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

namespace nefsim::types {

struct Type;
struct Object;
struct Equations;
class Value;

using ObjectPtr = std::shared_ptr<const Object>;
using ValueMap = std::map<std::string, Value, std::less<>>;

/// What a field holds: None, a flag, a word, an array (a number is one of rank 0), an object or a map of values.
/// Cheap to copy. An accessor of the wrong kind is a bug, and throws std::bad_variant_access.
class Value {
public:
    Value() = default;
    Value(bool flag) : held_(flag) {}
    Value(double number) : held_(share(Array::scalar(number))) {}
    Value(int number) : Value(static_cast<double>(number)) {}
    Value(std::string word) : held_(std::move(word)) {}
    Value(const char* word) : held_(std::string(word)) {}
    Value(Array array) : held_(share(std::move(array))) {}
    Value(ArrayPtr array);    // null gives None
    Value(ObjectPtr object);  // null gives None
    Value(ValueMap map);

    bool is_none() const { return std::holds_alternative<std::monostate>(held_); }
    bool is_flag() const { return std::holds_alternative<bool>(held_); }
    bool is_word() const { return std::holds_alternative<std::string>(held_); }
    bool is_array() const { return std::holds_alternative<ArrayPtr>(held_); }
    bool is_number() const { return is_array() && array()->rank() == 0; }
    bool is_object() const { return std::holds_alternative<ObjectPtr>(held_); }
    bool is_map() const { return std::holds_alternative<MapPtr>(held_); }

    bool flag() const { return std::get<bool>(held_); }
    const std::string& word() const { return std::get<std::string>(held_); }
    const ArrayPtr& array() const { return std::get<ArrayPtr>(held_); }
    double number() const { return array()->values.at(0); }
    const ObjectPtr& object() const { return std::get<ObjectPtr>(held_); }
    const ValueMap& map() const { return *std::get<MapPtr>(held_); }

    /// Of the content alone. It reads a whole array, but an object's is known already.
    Digest digest() const;

private:
    using MapPtr = std::shared_ptr<const ValueMap>;
    std::variant<std::monostate, bool, std::string, ArrayPtr, ObjectPtr, MapPtr> held_;
};

/// A neuron type, synapse, solver and so on, with its settings. Made by `make_object` (types/registry.hpp).
struct Object {
    const Type* type = nullptr;
    std::vector<Value> values;  // one for each of the type's fields, with defaults filled in
    Location where;
    std::shared_ptr<const Equations> equations;  // only for a type that the model defines
    Digest digest;                               // equal for objects that behave alike, wherever they were written

    /// The type's name: "LIF", or the model's own name for its equations.
    const std::string& name() const;
    bool is(std::string_view type_name) const;  // built-in types only, in the registry's spelling
    bool has_field(std::string_view field) const;

    /// Asking for a field that the type lacks is a bug, and throws std::logic_error.
    const Value& operator[](std::string_view field) const;
    bool is_set(std::string_view field) const { return !(*this)[field].is_none(); }
    bool flag(std::string_view field) const { return (*this)[field].flag(); }
    double number(std::string_view field) const { return (*this)[field].number(); }
    std::size_t count(std::string_view field) const { return static_cast<std::size_t>(number(field)); }
    std::vector<std::size_t> counts(std::string_view field) const;
    const std::string& word(std::string_view field) const { return (*this)[field].word(); }
    ArrayPtr array(std::string_view field) const;    // null for None
    ObjectPtr object(std::string_view field) const;  // null for None
};

/// For messages and docs, much as a model file would write it: `0.02`, `null`, `Uniform(low=0, high=1)`, `3 x 4
/// values`. An object shows only the fields that differ from their defaults.
std::string to_text(const Value& value);

}  // namespace nefsim::types
