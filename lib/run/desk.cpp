#include "run/desk.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

#include "run/device_memory.hpp"

namespace nefsim::run {
namespace {

#include "kernels/drivers/desk.cl"

constexpr std::uint32_t worthwhile_meetings = 64, longest_pause = 4096;
constexpr std::chrono::milliseconds longest_poll{3};
constexpr std::size_t data_bytes = sizeof(std::uint32_t);

std::uint64_t look_at(std::uint64_t& word) { return std::atomic_ref(word).load(std::memory_order_relaxed); }

void leave_at(std::uint64_t& word, std::uint32_t meeting, std::uint32_t data) {
    std::atomic_ref(word).store(std::uint64_t{meeting} << 32 | data, std::memory_order_relaxed);
}

}  // namespace

Desk::Desk(const device::Context& context, device::Queue& queue)
    : queue_(queue),
      buffer_(device::Buffer::on_host(context, DESK_WORDS * sizeof(std::uint64_t))),
      words_(reinterpret_cast<std::uint64_t*>(address_of(queue, buffer_))) {}

void Desk::invite(const std::function<void()>& launch) {
    if (to_pause_ > 0) {
        --to_pause_;
        return;
    }
    std::fill_n(words_, DESK_WORDS, 0);
    launch();
    queue_.flush();
    await_meeting();
}

bool Desk::await_meeting() {
    ++meeting_;
    taken_ = given_ = 0;
    const auto has_come = [&] { return look_at(words_[DESK_INPUTS]) >> 32 == meeting_; };
    const auto start = std::chrono::steady_clock::now();
    while (!has_come() && look_at(words_[DESK_LEFT]) == 0 && std::chrono::steady_clock::now() - start < longest_poll) {
    }
    if (has_come()) return true;
    // The device is busy or has failed, or the kernel has left. Once it has ended, the desk tells how far it got.
    queue_.finish();
    if (has_come()) return true;
    pause_ = to_pause_ = meeting_ > worthwhile_meetings ? 0 : std::min(2 * pause_ + 1, longest_pause);
    meeting_ = 0;
    return false;
}

void Desk::take(std::span<std::byte> inputs) {
    for (std::size_t at = 0; at < inputs.size(); at += data_bytes) {
        std::uint64_t& place = words_[DESK_INPUTS + ++taken_];
        for (std::uint32_t polls = 1; look_at(place) >> 32 != meeting_; ++polls) {
            if (polls == 0x1000000) queue_.finish();  // which throws if the device has failed
        }
        const auto data = static_cast<std::uint32_t>(look_at(place));
        std::memcpy(&inputs[at], &data, data_bytes);
    }
}

void Desk::give(std::span<const std::byte> outputs) {
    for (std::size_t at = 0; at < outputs.size(); at += data_bytes) {
        std::uint32_t data = 0;
        std::memcpy(&data, &outputs[at], data_bytes);
        leave_at(words_[DESK_OUTPUTS + ++given_], meeting_, data);
    }
}

bool Desk::end_meeting(bool is_last) {
    leave_at(words_[DESK_OUTPUTS], meeting_, 0);
    const bool has_gone_on = await_meeting();
    if (is_last && has_gone_on) meeting_ = pause_ = 0;
    return has_gone_on;
}

void Desk::dismiss() {
    meeting_ = 0;
    queue_.finish();
}

}  // namespace nefsim::run
