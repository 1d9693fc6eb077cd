#pragma once
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "expr/schedule.hpp"

namespace nefsim::codegen {

/// "base + index", without a term that is 0.
std::string index_sum(const std::string& base, const std::string& index);

/// An operation on `exact` values or on the others, whose conditions are truths. Not for a selection.
std::string spelled(expr::Op op, bool is_exact, const std::string& first, const std::string& last);

/// Writes the statements that compute elements of a scheduled expression.
/// An index is OpenCL text of type uint that needs no brackets: a name or a number.
class ValueWriter {
public:
    enum class Type { scalar, exact, truth };
    /// Equations take their variables by value, as `real`, which may be a vector.
    enum class Dialect { expression, equations };

    ValueWriter(const expr::Schedule& schedule, Dialect dialect) : schedule_(schedule), dialect_(dialect) {}

    void line(const std::string& statement);
    /// What `body` computes is forgotten after the block.
    void block(const std::string& head, const std::function<void()>& body);
    /// A loop over a team's elements: all, or with `is_shared` those of its part. With `in_packs` an index is that of a
    /// pack's first element, and the values within the loop are packs.
    struct Loop {
        std::size_t count = 0;
        bool is_shared = false, in_packs = false;
    };
    void for_each_element(Loop loop, const std::function<void(const std::string& index)>& body);
    /// A statement that writes `value` to the element, or pack, of the present loop.
    std::string store(const std::string& element, const std::string& value) const;
    /// Whether such a value is NaN or infinite.
    std::string is_not_finite(const std::string& value) const;
    const std::string& text() const { return text_; }
    /// The elementwise ones that have been computed so.
    const std::set<expr::NodeId>& nodes_in_packs() const { return nodes_in_packs_; }

    /// Computes a node that is placed as a number, for the rest of the function.
    void define_number(expr::NodeId id);
    void store_partial_sums(expr::NodeId id);
    /// Text that gives an element, as the node's readers get it.
    std::string read(expr::NodeId id, const std::string& index, Type type);
    /// The same for a node that is yet to be stored.
    std::string compute(expr::NodeId id, const std::string& index, Type type);

    Type type_of(expr::NodeId id) const { return placement(id).is_exact ? Type::exact : Type::scalar; }
    std::string scratch_element(expr::NodeId id, std::size_t start, const std::string& index) const;

private:
    struct Code {
        std::string text;
        Type type = Type::scalar;
    };
    using Term = std::function<std::string(const std::string& position)>;

    const expr::Node& node(expr::NodeId id) const { return schedule_.dag->nodes[id]; }
    const expr::Placement& placement(expr::NodeId id) const { return schedule_.placements[id]; }

    std::string fresh_name(char prefix) { return prefix + std::to_string(name_count_++); }
    bool has_vectors() const { return dialect_ == Dialect::equations || !in_pack_.empty(); }
    std::string loaded(const std::string& element) const;
    std::string type_name(Type type) const;
    std::string converted(const Code& code, Type type) const;
    std::string choice(const std::string& condition, const std::string& a, const std::string& b) const;
    Code named(const Code& code);
    std::string named_index(const std::string& index);

    std::string constant_element(expr::NodeId id, const std::string& index, Type type) const;
    Code element(expr::NodeId id, const std::string& index);
    Code computed(expr::NodeId id, const std::string& index);
    Code elementwise(expr::NodeId id, const std::string& index);
    std::string view_source(expr::NodeId id, const std::string& index);
    std::string take_source(expr::NodeId id, const std::string& index);
    Code joined(expr::NodeId id, const std::string& index);
    Code found(expr::NodeId id);
    Code folded(expr::NodeId id, const std::string& index);
    Code fold(expr::NodeId id, const std::string& first, std::size_t end, std::size_t step, const Term& term);
    std::string term_of(expr::NodeId id, const std::string& index, const std::string& position);

    const expr::Schedule& schedule_;
    Dialect dialect_;
    std::string in_pack_;  // within a loop over packs: how many of the values exist
    std::string text_;
    std::set<expr::NodeId> nodes_in_packs_;
    std::size_t name_count_ = 0;
    /// The elements already computed in each open block, by node and index.
    std::vector<std::map<std::pair<expr::NodeId, std::string>, Code>> blocks_{1};
};

}  // namespace nefsim::codegen
