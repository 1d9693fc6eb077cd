#include "model/members/delays.hpp"

#include <algorithm>
#include <cmath>

#include "model/members/weights.hpp"
#include "types/distributions.hpp"

namespace nefsim::model {
namespace {

double least_delay(const Values& seconds, const Item& item, double dt) {
    if (seconds.array) return std::ranges::min(seconds.array->values);
    if (types::is_by_position(seconds.distribution)) return dt;
    const double least = types::lower_bound(*seconds.distribution);
    if (least >= 0) return least;
    fail(item,
         "is {}, which can give a negative delay\nuse a distribution with a lower bound of at least 0, such as a "
         "Gaussian with \"low\": \"dt\"",
         types::to_text(seconds.distribution));
}

}  // namespace

void apply_delay(const Values& seconds, Connection& connection, const Fields& fields) {
    if (!seconds) return;
    Reading& reading = fields.scope().reading();
    const Item item =
        fields.has("delay") ? fields.at("delay") : Item{fields.item().json, fields.item().path + ".delay"};
    if (seconds.distribution || seconds.array->size() > 1) {
        const ObjectPtr& transform = connection.transform.object;
        if (!transform || !transform->is("Sparse"))
            fail(item, "differs between synapses, which needs a Sparse transform\ngive one number of seconds");
        const ArrayPtr pairs = transform->array("indices");
        if (pairs && seconds.array && seconds.array->size() != pairs->rows())
            fail(item, "has {}, but the transform has {} pairs", describe(seconds.array->shape), pairs->rows());
        connection.delays = seconds;
    }
    const double steps = std::nearbyint(least_delay(seconds, item, reading.description.dt) / reading.description.dt);
    if (steps > 0)
        reading.admit_values(steps * static_cast<double>(weight_rows(connection, reading.description)), item);
    connection.delay_steps = static_cast<std::uint64_t>(steps);
}

}  // namespace nefsim::model
