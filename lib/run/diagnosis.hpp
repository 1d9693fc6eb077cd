// Finds the ensembles that need attention.
#pragma once
#include "run/job.hpp"

namespace nefsim::run {

struct Finding {
    enum class Kind : std::uint8_t { radius, silent, saturated, decoding };

    std::string ensemble;
    Kind kind = Kind::radius;
    double value = 0;      // a share of the time or of the neurons, or the relative rms error
    std::string reader{};  // of what is decoded: "the connection from a to b"
};

const char* to_text(Finding::Kind kind);

/// Simulates the steps of a finished job once more, since probes on every ensemble would change its rounding. The
/// findings are in the order of the ensembles.
std::vector<Finding> diagnose(Job job, const Report& report, const Cache& cache);

}  // namespace nefsim::run
