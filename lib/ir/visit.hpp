// Walks over what an operator reads, writes and holds, without building a list.
#pragma once
#include <type_traits>

#include "ir/kinds.hpp"

namespace nefsim::ir {

template <class T>
concept IsList = requires(T list) {
    list[0];
}
&&!std::is_convertible_v<T, std::string_view>;
template <class T>
concept IsChoice = requires(T choice) {
    choice.valueless_by_exception();
};

/// Calls `visit` with each `Wanted` in `item`, which may be const.
template <class Wanted, class Item>
void for_each(Item& item, auto&& visit) {
    using Plain = std::remove_const_t<Item>;
    if constexpr (std::is_same_v<Plain, Wanted>) {
        visit(item);
    } else if constexpr (HasFields<Plain> && !std::is_same_v<Plain, Input>) {
        item.with_fields([&](auto&... field) { (for_each<Wanted>(field, visit), ...); });
    } else if constexpr (IsChoice<Plain>) {
        std::visit([&](auto& chosen) { for_each<Wanted>(chosen, visit); }, item);
    } else if constexpr (IsList<Plain>) {
        if constexpr (std::is_class_v<typename Plain::value_type>) {
            for (auto& element : item) for_each<Wanted>(element, visit);
        }
    }
}

void for_each_input(auto& op, auto visit) { for_each<Input>(op.kind, visit); }

/// Calls `visit` with each `SignalId` that an `Operator` writes, leaving out each `no_signal`.
void for_each_output(auto& op, auto visit) {
    for_each<Output>(op.kind, [&](auto& output) {
        if (output != no_signal) visit(output.signal);
    });
}

void for_each_term(auto& op, auto visit) {
    for_each_input(op, [&](auto& input) {
        for (auto& term : input.terms) visit(term);
    });
}

}  // namespace nefsim::ir
