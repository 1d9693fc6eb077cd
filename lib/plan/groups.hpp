#pragma once
#include "plan/work.hpp"

namespace nefsim::plan {

/// Operators of one form that run at the same time.
struct Group {
    Place place;
    std::uint32_t form = 0;
    std::vector<ir::OperatorId> operators;
};

/// The groups in the order of their places; their forms are added to `forms`. Operators with nothing to run are in
/// none.
std::vector<Group> make_groups(const Work& work, std::vector<Form>& forms);

}  // namespace nefsim::plan
