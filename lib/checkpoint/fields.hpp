// How each C++ type becomes columns. `transfer(at, value)` writes the value, or reads it into a fresh one.
// The names of fields, kinds and enumerators are the file format: rename none.
#pragma once
#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <variant>

#include "checkpoint/columns.hpp"
#include "support/array.hpp"
#include "support/fields.hpp"

namespace nefsim::checkpoint {

template <class Number>
requires std::is_arithmetic_v<Number>
void transfer(Column& at, Number& number) { at.transfer(&number, 1); }

inline void transfer(Column& at, bool& flag) {
    std::uint8_t number = flag ? 1 : 0;
    at.transfer(&number, 1);
    if (at.is_reading()) flag = number != 0;
}

template <class Number, std::size_t size>
void transfer(Column& at, std::array<Number, size>& numbers) {
    at.transfer(numbers.data(), size);
}

inline std::uint64_t transfer_length(Column& at, std::uint64_t length) {
    transfer(at["length"], length);
    return length;
}

inline void transfer(Column& at, std::string& text) {
    at["items"].transfer_all(text, transfer_length(at, text.size()));
}

template <class Item>
void transfer(Column& at, std::vector<Item>& items) {
    const std::uint64_t length = transfer_length(at, items.size());
    Column& column = at["items"];
    if constexpr (std::is_arithmetic_v<Item>) {
        column.transfer_all(items, length);
    } else {
        for (std::size_t i = 0; i < length; ++i) transfer(column, at.is_reading() ? items.emplace_back() : items[i]);
    }
}

template <class Key, class Value>
void transfer(Column& at, std::map<Key, Value>& entries) {
    auto next = entries.begin();
    for (std::uint64_t left = transfer_length(at, entries.size()); left > 0; --left) {
        Key key = at.is_reading() ? Key() : (next++)->first;
        transfer(at["key"], key);
        transfer(at["value"], entries[key]);
    }
}

template <class Value>
void transfer(Column& at, std::optional<Value>& value) {
    if (transfer_length(at, value ? 1 : 0) > 0) transfer(at["items"], value ? *value : value.emplace());
}

/// fields(at, "a", item.a, "b", item.b, ...)
template <class Value, class... More>
void fields(Column& at, std::string_view name, Value& value, More&&... more) {
    transfer(at[name], value);
    if constexpr (sizeof...(more) > 0) fields(at, more...);
}

inline void transfer(Column& at, Array& array) {
    fields(at, "shape", array.shape, "values", array.values);
    at.require(element_count(array.shape) == array.size(), "has a shape that differs from its values");
}

/// A field that the file lacks is newer than the file, and keeps its default.
template <HasFields Item>
void transfer(Column& at, Item& item) {
    for_each_field(item, [&](std::string_view name, auto& field) {
        Column& column = at[name];
        if (!at.is_reading() || column.exists()) transfer(column, field);
    });
}

/// Writes one of `names`, or reads one. Returns its place.
std::size_t transfer_name(Column& at, std::size_t place, const auto& names) {
    std::string name(at.is_reading() ? "" : names.at(place));
    transfer(at, name);
    place = std::ranges::find(names, name) - names.begin();
    at.require(place < names.size(), "has an unknown value");
    return place;
}

template <class Enum>
requires requires(Enum value) { names_of(value); }
void transfer(Column& at, Enum& value) {
    const auto stored = static_cast<Enum>(transfer_name(at, static_cast<std::size_t>(value), names_of(value)));
    if (at.is_reading()) value = stored;
}

/// The field "kind" names the alternative, which is stored under that name.
template <class... Kinds>
void transfer(Column& at, std::variant<Kinds...>& variant) {
    const std::size_t chosen = transfer_name(at["kind"], variant.index(), std::array{std::string_view(Kinds::kind)...});
    std::size_t place = 0;
    if (at.is_reading()) ((place++ == chosen ? void(variant = Kinds()) : void()), ...);
    std::visit([&]<class Kind>(Kind& kind) { transfer(at[Kind::kind], kind); }, variant);
}

/// A new thing when reading. Writing changes nothing.
template <class Thing>
Thing& content_of(const Column& at, std::shared_ptr<const Thing>& pointer) {
    if (at.is_reading()) pointer = std::make_shared<Thing>();
    return const_cast<Thing&>(*pointer);
}

/// Things that several owners share. An owner stores a number, -1 for none, and the first with a new number also
/// adds the thing to the pool's own column.
template <class Thing>
class Pool {
public:
    using Pointer = std::shared_ptr<const Thing>;

    explicit Pool(Column& at) : at_(at) {}

    /// `define(column, pointer)` writes the thing or sets the pointer.
    template <class Define>
    void refer(Column& owner, Pointer& pointer, Define define) {
        const auto next = static_cast<std::int64_t>(things_.size());
        std::int64_t number = pointer ? numbers_.try_emplace(pointer.get(), next).first->second : -1;
        transfer(owner, number);
        owner.require(number >= -1 && number <= next, "refers to nothing");
        if (number == next) {
            define(at_, pointer);
            things_.push_back(pointer);
        } else if (number >= 0 && owner.is_reading()) {
            pointer = things_[number];
        }
    }

    void refer(Column& owner, Pointer& pointer) {
        refer(owner, pointer, [](Column& at, Pointer& thing) { transfer(at, content_of(at, thing)); });
    }

private:
    Column& at_;
    std::vector<Pointer> things_;
    std::unordered_map<const Thing*, std::int64_t> numbers_;
};

}  // namespace nefsim::checkpoint
