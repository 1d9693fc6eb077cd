// What a model was made from, as its description holds it and its result records it.
#pragma once
#include <string>

#include "support/array.hpp"

namespace nefsim {

struct Parameter {
    std::string name;
    ArrayPtr value;    // null for a parameter that is no number or array
    std::string json;  // such a parameter as JSON text
};

struct InputFile {
    std::string name;  // as opened: relative to the working folder unless the model gave a full path
    std::string hash;
    std::string text;  // of included models only
};

}  // namespace nefsim
