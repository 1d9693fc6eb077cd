#pragma once
#include <string>

#include "support/array.hpp"
#include "support/error.hpp"

namespace nefsim {

/// The numbers of the dataset `name` in the HDF5 file `path`; any integer or floating-point type is read. Throws Error
/// at `where` if there is no such dataset (saying what there is), or it holds no numbers or is too large for memory.
/// HDF5 may be built without locks, so call this from one thread at a time.
Array read_dataset(const std::string& path, const std::string& name, const Location& where = {});

}  // namespace nefsim
