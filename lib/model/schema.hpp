#pragma once
#include <string>

namespace nefsim::model {

/// The text of schemas/model.schema.json (draft 7), made from the key tables and the registry of types.
std::string make_schema();

}  // namespace nefsim::model
