#include "run/mailbox.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <tuple>
#include <utility>

namespace nefsim::run {
namespace {

#include "kernels/drivers/mailbox.cl"

constexpr std::uint32_t patience = 32768;  // about 1 ms
constexpr std::uint32_t miss_weight = 4, most_misses = 32, pause_orders = 1024;
constexpr std::chrono::microseconds longest_spin{30}, longest_wait{3000};

}  // namespace

std::uint32_t Mailbox::lingering() { return LINGER; }

void Mailbox::give(const Order& order, const std::function<void()>& launch) {
    await();
    const bool is_same_launch = arguments_ == order.arguments;
    if (!is_same_launch) dismiss();
    arguments_ = order.arguments;
    // Waiting is wasted if the host is slow, and harmful if the two threads share a core.
    if (plain_orders_ > 0) --plain_orders_;
    if (misses_ > most_misses) std::tie(misses_, plain_orders_) = std::pair(most_misses / 2, pause_orders);
    std::atomic_ref(words_[MAILBOX_PATIENCE]).store(plain_orders_ > 0 ? 0 : patience, std::memory_order_relaxed);
    words_[MAILBOX_STEP] = static_cast<std::uint32_t>(order.step);
    words_[MAILBOX_BLOCK_STEP] = order.block_step;
    if (std::atomic_ref(words_[MAILBOX_TURN]).exchange(ORDER + order.entry) == WAITING) {
        misses_ -= std::min(misses_, 1U);
        return;
    }
    if (is_same_launch && plain_orders_ == 0) misses_ += miss_weight;
    launch();
    queue_.flush();
}

void Mailbox::dismiss() {
    if (std::exchange(arguments_, {}).first == nullptr) return;
    std::atomic_ref(words_[MAILBOX_TURN]).store(NOBODY);
    queue_.finish();
}

void Mailbox::await() {
    const std::atomic_ref turn(words_[MAILBOX_TURN]);
    if (turn.load() < ORDER) return;
    const auto start = std::chrono::steady_clock::now();
    while (turn.load() >= ORDER) {
        const auto waited = std::chrono::steady_clock::now() - start;
        if (waited > longest_wait || plain_orders_ > 0) {
            std::atomic_ref(words_[MAILBOX_PATIENCE]).store(0);
            return queue_.finish();
        }
        if (waited > longest_spin) std::this_thread::yield();
    }
}

}  // namespace nefsim::run
