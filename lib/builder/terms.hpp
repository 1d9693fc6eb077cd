// Slices, gains and delays, written as the terms of an input.
#pragma once
#include "ir/input.hpp"
#include "model/description.hpp"

namespace nefsim::builder {

/// A term for each run of consecutive indices.
ir::Input read_slice(ir::SignalId signal, const model::Slice& slice);

/// Adds `value` to the elements of `target` that `slice` selects.
void add_to_slice(ir::Input& target, const model::Slice& slice, const ir::Input& value);

/// `value` times one number, or times one for each element.
ir::Input scaled(ir::Input value, const Array& factors);

/// The value of the step before. No term of `value` may be delayed already, or read a Constant.
ir::Input delayed(ir::Input value);

}  // namespace nefsim::builder
