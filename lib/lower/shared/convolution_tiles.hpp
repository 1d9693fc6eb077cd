// The geometry of a convolution, as kernels/operators/convolution.cl reads it.
#pragma once
#include "lower/shared/kind.hpp"

namespace nefsim::lower {

/// The tiles of `size` places that cover the output. Their lists of taps are added to the tables, once each.
std::vector<std::uint32_t> convolution_tiles(Emitter& out, const ir::Convolution& op, std::uint32_t size,
                                             std::uint32_t weights_a_tap);

}  // namespace nefsim::lower
