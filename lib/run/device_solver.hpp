#pragma once
#include "run/device_opener.hpp"
#include "run/device_ridge.hpp"
#include "run/program_store.hpp"

namespace nefsim::run {

/// Solves for large decoders on a device, if that is fast enough in float64. Small models never wait for the device.
class DeviceSolver : public numerics::Accelerator {
public:
    DeviceSolver(std::function<device::Context()> context, const Cache& cache)
        : open_(std::move(context)), cache_(cache) {}
    /// With the first of its devices.
    DeviceSolver(const DeviceOpener& opener, const Cache& cache)
        : DeviceSolver([&opener] { return opener.context(0); }, cache) {}

    /// Compiles its kernels, if the device may ever use them.
    static void warm(ProgramStore& store);

    std::optional<Digest> offer(std::size_t rows, std::size_t columns) override;
    std::unique_ptr<numerics::RidgeSystem> load(const numerics::RowSource& matrix, bool is_dual) override {
        return load_ridge(station_.value(), matrix, is_dual);
    }

private:
    std::function<device::Context()> open_;
    const Cache& cache_;
    std::mutex mutex_;
    std::optional<RidgeStation> station_;
    bool is_fast_ = false;
};

}  // namespace nefsim::run
