#pragma once
#include "plan/details.hpp"
#include "plan/work.hpp"

namespace nefsim::plan {

/// Operators of one form that run at the same time.
struct Group {
    Place place;
    std::uint32_t form = 0;
    std::vector<ir::OperatorId> operators;
};

/// The groups in the order of their places; their forms are added to `forms`. Constants and probes that are not stored
/// have nothing to run, and are in none.
std::vector<Group> make_groups(const Work& work, std::vector<Form>& forms);

}  // namespace nefsim::plan
