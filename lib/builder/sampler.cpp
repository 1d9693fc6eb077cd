#include "builder/sampler.hpp"

#include "types/distributions.hpp"

namespace nefsim::builder {

Array sample_parameter(const types::Object& distribution, const Shape& shape, std::uint32_t seed) {
    numerics::RandomStream stream(seed);
    return shape.size() == 1 ? types::sample(distribution, shape[0], stream)
                             : types::sample(distribution, shape.at(0), shape.at(1), stream);
}

}  // namespace nefsim::builder
