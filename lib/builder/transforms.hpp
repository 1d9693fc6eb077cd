#pragma once
#include "builder/numbers.hpp"

namespace nefsim::builder {

/// Fills in each connection's `transform` or `sparse`, unless solving has drawn it already. Throws Error.
void make_transforms(const model::Description& description, std::vector<ConnectionNumbers>& connections, Memo* memo);

/// The operator for a Convolution or ConvolutionTranspose, without its input and output.
ir::Convolution make_convolution(const types::Object& convolution, const Array& kernel);

}  // namespace nefsim::builder
