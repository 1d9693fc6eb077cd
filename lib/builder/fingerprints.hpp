// Tells whether a learned matrix meets the neurons that it was learned with.
#pragma once
#include "builder/numbers.hpp"

namespace nefsim::builder {

/// One for each learned matrix that is saved.
std::vector<Fingerprint> fingerprints(const model::Description& description, const Numbers& numbers);

/// Such as "cells differs in gain, bias", for each ensemble that does by more than rounding.
std::vector<std::string> differences(const Fingerprint& now, const Array& earlier_values);

}  // namespace nefsim::builder
