#pragma once
#include <string>
#include <vector>

#include "ir/kinds.hpp"
#include "support/error.hpp"

namespace nefsim::ir {

using MemberId = std::uint32_t;
using OperatorId = std::uint32_t;
inline constexpr OperatorId no_operator = UINT32_MAX;
inline constexpr MemberId no_member = UINT32_MAX;

/// A part of the model, for messages and profiles.
struct Member {
    std::string kind;  // "node", "ensemble", "connection", "probe" or "stop"
    std::string name;  // in full, as the model spells it: "bind.product.sq1.4", "a->b"
    Location where;
    /// Set for the inner pieces of that member's expression, whose values need not be finite.
    MemberId part_of = no_member;
};

struct Operator {
    Kind kind;
    MemberId member = 0;

    template <class T>
    T* as() {
        return std::get_if<T>(&kind);
    }
    template <class T>
    const T* as() const {
        return std::get_if<T>(&kind);
    }
};

/// Operators may stand in any order. Every cycle among them has a delayed term.
struct Graph {
    double dt = 0.001;
    std::vector<Member> members;
    std::vector<Signal> signals;
    std::vector<Operator> operators;
    NEFSIM_FIELDS(dt, members, signals, operators)

    SignalId add_signal(std::uint32_t size);
    void set_type(SignalId signal, Type type, double unit = 0);
    void add(Kind kind, MemberId member);
    /// Adds a Sum of `input` and returns its output.
    SignalId add_sum(Input input, MemberId member);
    std::uint32_t size_of(SignalId signal) const { return signals[signal].size; }
    Input whole(SignalId signal, bool delayed = false) const { return Input::whole(signal, size_of(signal), delayed); }
};

/// The operator that gives an input a name.
inline Kind naming(Input input, SignalId output) { return Sum{std::move(input), output}; }

/// For each signal its writer, or `no_operator`.
std::vector<OperatorId> writers(const Graph& graph);

/// "Filter", "Neurons" and so on.
const char* kind_name(const Operator& op);

}  // namespace nefsim::ir
