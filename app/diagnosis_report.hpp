#pragma once
#include "app/json.hpp"
#include "run/diagnosis.hpp"

namespace nefsim::app {

void print_diagnosis(std::vector<run::Finding> findings);
Json to_json(const std::vector<run::Finding>& findings);

}  // namespace nefsim::app
