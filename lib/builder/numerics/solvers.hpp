#pragma once
#include "builder/numerics/random_stream.hpp"
#include "types/value.hpp"

namespace nefsim::numerics {

/// Whether the solver draws from the connection's stream. If not, connections can share a `Decoding`.
bool solver_draws(const types::Object& solver);

/// Like the object's digest, but without `weights`, which does not change what `Decoding` computes.
Digest solver_digest(const types::Object& solver);

/// A solver applied to one matrix of activities. What does not depend on the targets is done once, when it is made.
class Decoding {
public:
    virtual ~Decoding() = default;

    /// From targets of points x size to decoders of size x neurons: a row for each output, as operators want them.
    /// The result does not depend on other calls.
    virtual Array solve(const Array& targets) const = 0;
};

/// `activities` is points x neurons, and not all zero. NoSolver is left to the caller, since it needs no activities.
/// A solver that draws may also do so in `solve`, so `stream` must last until then.
/// This and `solve` throw Error if the system is singular or not finite.
std::unique_ptr<Decoding> make_decoding(const types::Object& solver, ArrayPtr activities, RandomStream& stream);

}  // namespace nefsim::numerics
