// Which values each run of a sweep gets.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "results/runs.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

namespace nefsim::sweep {

/// Keys that change together: one of --vary, or those of a table.
struct Axis {
    enum class Role {
        varied,
        counter,    // `subject` or `trial`, which is no KEY of the model
        candidate,  // the free keys of a fit. It comes first, and all its rows meet the same noise
    };

    std::string origin;  // the option, for messages
    std::vector<std::string> keys;
    std::vector<std::string> cells;  // row by row, each as the VALUE of --set
    Location file{};                 // of a table
    std::string text{};              // of that file, until `fill_from_table`
    Role role = Role::varied;

    std::size_t rows() const { return cells.size() / keys.size(); }
};

/// From KEY=VALUES. Both throw Error.
Axis parse_vary(const std::string& text);
Axis read_table(const std::string& path, const char* option = "--table");
/// That of --subjects or --trials, for the key `subject` or `trial`.
Axis counter(const std::string& key, std::uint64_t count);

/// A cell as the result gives it back, so that 0.10 and 1e-1 are alike.
std::string canonical(const std::string& cell);

/// What a model takes as KEY.
struct KeyNames {
    std::function<std::string(const std::string&)> find;  // a word as the model spells it; empty if it is no KEY
    std::vector<std::string> known;                       // the likeliest, for suggestions
};

/// Gives an axis from `read_table` its keys and cells, since only the model can tell a header from a title, and a key
/// from remarks. Returns the warnings. Throws Error.
std::vector<Problem> fill_from_table(Axis& axis, const KeyNames& keys);

/// Every combination of some axes, the last varying fastest.
class Grid {
public:
    using Settings = std::vector<std::pair<std::string, std::string>>;

    /// Throws Error if a key is there twice, or if the runs are too many.
    explicit Grid(std::vector<Axis> axes);

    std::uint64_t runs() const { return runs_; }
    /// Null if there is no such key.
    const Axis* axis_with(const std::string& key) const;
    bool has(const std::string& key) const { return axis_with(key) != nullptr; }
    /// Empty if there is no such key.
    std::string origin_of(const std::string& key) const { return has(key) ? axis_with(key)->origin : ""; }
    const std::vector<Axis>& axes() const { return axes_; }
    std::size_t row_of(std::size_t axis, std::uint64_t run) const { return run / strides_[axis] % axes_[axis].rows(); }
    Settings settings(std::uint64_t run) const;
    /// "run 3 (tau=0.1, seed=1)".
    std::string describe(std::uint64_t run) const;
    /// For `count` runs from `first` on. Each has the kind that suits the whole sweep.
    std::vector<results::KeyColumn> columns(std::uint64_t first, std::uint64_t count) const;
    Digest digest() const;

private:
    std::vector<Axis> axes_;
    std::vector<std::uint64_t> strides_;
    std::uint64_t runs_ = 1;
};

inline constexpr std::uint64_t most_runs = 20'000'000;

}  // namespace nefsim::sweep
