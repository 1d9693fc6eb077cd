#pragma once
#include <array>
#include <mutex>

#include "device/program.hpp"
#include "numerics/accelerator.hpp"

namespace nefsim::run {

/// What the systems on one device use in turn.
struct RidgeStation {
    RidgeStation(device::Context own, device::Program kernels)
        : context(std::move(own)), program(std::move(kernels)), queue(context) {}

    device::Context context;
    device::Program program;  // kernels/solver.cl
    device::Queue queue;
    std::array<device::PinnedMemory, 2> rows;  // the host fills one while the device takes the other
    std::mutex mutex;
};

std::unique_ptr<numerics::RidgeSystem> load_ridge(RidgeStation& station, const numerics::RowSource& matrix,
                                                  bool is_dual);

}  // namespace nefsim::run
