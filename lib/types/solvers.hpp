#pragma once
#include "numerics/accelerator.hpp"
#include "numerics/random_stream.hpp"
#include "types/value.hpp"

namespace nefsim::types {

/// Whether the decoders are the solver's `values`, and nothing is solved.
bool gives_decoders(const Object& solver);

/// Whether, with `weights` set, the solver is given the final targets: the transform and encoders multiplied in.
bool sees_final_targets(const Object& solver);

/// Whether the solver draws from the connection's stream. If not, connections can share a `Decoding`.
bool solver_draws(const Object& solver);

/// Like the object's digest, but without `weights`, which does not change what `Decoding` computes.
Digest solver_digest(const Object& solver);

/// A solver applied to one matrix of activities. What does not depend on the targets is done once, when it is made.
class Decoding {
public:
    virtual ~Decoding() = default;

    /// From targets of points x size to decoders of size x neurons: a row for each output, as operators want them.
    /// The result does not depend on other calls.
    virtual Array solve(const Array& targets) const = 0;
};

/// `activities` is points x neurons, and not all zero. Not for a solver that `gives_decoders`.
/// A solver that draws may also do so in `solve`, so `stream` must last until then.
/// This and `solve` throw Error if the system is singular or not finite.
std::unique_ptr<Decoding> make_decoding(const Object& solver, ArrayPtr activities, numerics::RandomStream& stream);

bool can_be_accelerated(const Object& solver);

/// The same for such a solver, or null if the activities are all zero.
std::unique_ptr<Decoding> make_decoding(const Object& solver, const numerics::RowSource& activities,
                                        numerics::Accelerator& accelerator);

}  // namespace nefsim::types
