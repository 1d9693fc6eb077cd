// Structs that list their fields, so that walking, printing, hashing and storing them is written once for all.
#pragma once
#include <string_view>

/// Goes after the data members of a struct, and names them all: it does not compile if one is missing.
#define NEFSIM_FIELDS(...)                                        \
    static constexpr std::string_view field_names = #__VA_ARGS__; \
    void with_fields(auto visit) { visit(__VA_ARGS__); }          \
    void with_fields(auto visit) const { visit(__VA_ARGS__); }    \
    void count_fields() const { [[maybe_unused]] const auto& [__VA_ARGS__] = *this; }

namespace nefsim {

template <class T>
concept HasFields = requires {
    T::field_names;
};

/// Calls visit(name, field) for each. `item` may be const.
template <HasFields Item>
void for_each_field(Item& item, auto visit) {
    std::string_view rest = Item::field_names;
    const auto next_name = [&] {
        const std::string_view name = rest.substr(0, rest.find(','));
        rest.remove_prefix(name.size() == rest.size() ? name.size() : name.size() + 2);
        return name;
    };
    item.with_fields([&](auto&... field) { (visit(next_name(), field), ...); });
}

}  // namespace nefsim
