// The synapses of a Sparse transform. All of this throws an Error that does not know the connection.
#pragma once
#include "ir/weights.hpp"
#include "ir/wiring.hpp"
#include "types/value.hpp"

namespace nefsim::types {

/// What a connection adds to its transform.
struct SparseSite {
    std::size_t rows = 0, columns = 0;
    std::uint32_t seed = 0;
    double dt = 0;
    Value delay = 0;                      // in seconds: what `init` takes
    std::vector<std::uint32_t> own_rows;  // as in `ir::Recipe`
};

struct Synapses {
    ir::ListingPtr listing;
    ArrayPtr weights;
    bool clipped_chances = false;  // some probability was below 0 or above 1
};

/// Whether `draw_weights` serves, which needs no site and is the quickest. Both give the same synapses.
bool is_plain_sparse(const Object& sparse);

/// Takes time in proportion to rows, columns and synapses, or for an expression as the probability to all pairs.
Synapses list_synapses(const Object& sparse, const SparseSite& site);

/// The same synapses, without the delays.
ir::Weights by_rows(const Synapses& synapses, std::size_t rows);

/// A value for each synapse from what `init` takes. `name` is for messages.
Array for_each_synapse(const Value& value, const ir::Listing& listing, std::uint32_t seed, const std::string& name);

// From recipes.cpp

/// Whether its synapses are placed column by column, so that they have a recipe.
bool has_recipe(const Object& sparse);

/// Why a device cannot draw the synapses of such a transform with these delays, or null if it can.
const char* obstacle_to_drawing(const Object& sparse, const SparseSite& site);

/// Where there is such an obstacle, its weights or delays have no values. With `fan_in`, rows and columns change
/// places.
ir::Recipe make_recipe(const Object& sparse, const SparseSite& site);

}  // namespace nefsim::types
