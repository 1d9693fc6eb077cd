#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "expr/dag.hpp"

namespace nefsim::expr {

/// A long sum with few results is first reduced to this many partial sums each. The number is the same on every
/// device, and so is the order of the additions.
inline constexpr std::size_t partial_sums = 32;

/// Where and when a team of lanes computes one node.
struct Placement {
    enum class Kind {
        given,   // an array in the constants or a variable
        number,  // a single number, which every lane computes for itself
        fused,   // computed, element by element, inside the loop of each reader
        stored,  // computed into scratch memory, and readable one stage later
    };

    Kind kind = Kind::given;
    bool is_exact = false;                // a term of t alone
    bool in_packs = false;                // neighbouring elements need only neighbouring elements of stored arrays
    std::size_t stage = 0;                // the number of barriers before it is computed
    std::size_t scratch = 0;              // where it is stored
    std::optional<std::size_t> partials;  // where its partial sums are stored, one stage earlier

    // Places in the tables: of a constant, in each that it is read from, or of a view's offset.
    std::optional<std::size_t> constant;
    std::optional<std::size_t> exact_constant;
    std::optional<std::size_t> integer;
};

/// The code that runs a program. It follows from the form of the nodes, never from their values.
struct Schedule {
    std::shared_ptr<const Dag> dag;
    std::vector<Placement> placements;  // one for each node
    std::size_t variable_count = 0;
    std::size_t last_stage = 0;  // in which the results are written
    std::size_t scratch_scalars = 0;
    std::size_t scratch_doubles = 0;
};

/// Fills in all but the places in the tables.
Schedule make_schedule(std::shared_ptr<const Dag> dag, std::size_t variable_count);

}  // namespace nefsim::expr
