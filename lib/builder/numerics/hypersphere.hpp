// The distributions of whole points. Each gives a matrix of `count` x `dimensions`.
#pragma once
#include "builder/numerics/random_stream.hpp"
#include "types/value.hpp"

namespace nefsim::numerics {

Array quasirandom_sequence(std::size_t count, std::size_t dimensions, RandomStream& stream);

Array uniform_hypersphere(const types::Object& sphere, std::size_t count, std::size_t dimensions, RandomStream& stream);

Array scattered_hypersphere(const types::Object& sphere, std::size_t count, std::size_t dimensions,
                            RandomStream& stream);

}  // namespace nefsim::numerics
