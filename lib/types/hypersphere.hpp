// The distributions of whole points. Each gives a matrix of `count` x `dimensions`.
#pragma once
#include "numerics/random_stream.hpp"
#include "types/value.hpp"

namespace nefsim::types {

Array quasirandom_sequence(const Object& /*sequence*/, std::size_t count, std::size_t dimensions,
                           numerics::RandomStream& stream);

Array uniform_hypersphere(const Object& sphere, std::size_t count, std::size_t dimensions,
                          numerics::RandomStream& stream);

Array scattered_hypersphere(const Object& sphere, std::size_t count, std::size_t dimensions,
                            numerics::RandomStream& stream);

}  // namespace nefsim::types
