#pragma once
#include <functional>
#include <utility>

#include "device/context.hpp"

namespace nefsim::run {

/// The host's side of kernels/drivers/served.cl: has one lingering kernel run the parts of many steps.
class Mailbox {
public:
    /// `words` is where the host sees the mailbox while kernels run. Without `may_linger`, each order is a launch.
    Mailbox(device::Queue& queue, std::byte* words, bool may_linger)
        : queue_(queue), words_(reinterpret_cast<std::uint32_t*>(words)), plain_orders_(may_linger ? 0 : UINT64_MAX) {}

    /// The `steps` of a launch that lingers.
    static std::uint32_t lingering();

    struct Order {
        std::uint32_t entry = 0;
        std::uint64_t step = 0;
        std::uint32_t block_step = 0;
        std::pair<const void*, std::size_t> arguments;  // equal for orders that one launch can take
    };

    /// Starts it once the order before is done. Calls `launch` if no kernel lingers that can take it.
    void give(const Order& order, const std::function<void()>& launch);
    /// Waits until the last order is done.
    void await();
    /// Has a lingering kernel leave, so that later commands need not wait for its patience to run out.
    void dismiss();

private:
    device::Queue& queue_;
    std::uint32_t* words_;
    std::pair<const void*, std::size_t> arguments_;  // of the last launch
    std::uint32_t misses_ = 0;    // rises if the kernel had left before an order, and falls if it had not
    std::uint64_t plain_orders_;  // to come, for which it is not to linger
};

}  // namespace nefsim::run
