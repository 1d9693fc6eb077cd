#include "run/signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <initializer_list>
#include <mutex>
#include <thread>

#include "support/stopwatch.hpp"

namespace nefsim::run {
namespace {

struct Watch {
    std::mutex mutex;
    bool deferred = false;
    std::function<void()> clean_up;
    std::atomic<int> received = 0;
    std::atomic<bool> wants_checkpoint = false;
};

/// Never destroyed, because its thread outlives `main`.
Watch& watch() {
    static auto* const shared = new Watch;
    return *shared;
}

sigset_t set_of(std::initializer_list<int> signals) {
    sigset_t set;
    sigemptyset(&set);
    for (const int signal : signals) sigaddset(&set, signal);
    return set;
}

bool is_ignored(int signal) {
    struct sigaction action {};
    return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void wait_for_signals(sigset_t awaited) {
    // `timeout` and job schedulers send one request as two signals, to the process and to its group.
    constexpr double same_request_seconds = 1;
    Stopwatch since_first;
    for (int signal = 0; sigwait(&awaited, &signal) == 0;) {
        const std::scoped_lock lock(watch().mutex);
        if (signal == SIGUSR1) {
            watch().wants_checkpoint = true;
        } else if (!watch().deferred) {
            if (watch().clean_up) watch().clean_up();
            std::quick_exit(signal_exit_base + signal);
        } else if (watch().received == 0) {
            watch().received = signal;
            since_first.lap();
        } else if (since_first.seconds() > same_request_seconds) {
            std::quick_exit(signal_exit_base + signal);
        }
    }
}

}  // namespace

void block_stop_signals() {
    const sigset_t blocked = set_of({SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGPIPE, SIGXFSZ});
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

void watch_stop_signals() {
    sigset_t awaited = set_of({SIGINT, SIGTERM, SIGUSR1});
    // Under nohup it stays blocked and is never taken, since PoCL's handler would undo the ignoring.
    if (!is_ignored(SIGHUP)) sigaddset(&awaited, SIGHUP);
    std::thread(wait_for_signals, awaited).detach();
}

void defer_stop_signals() {
    const std::scoped_lock lock(watch().mutex);
    watch().deferred = true;
}

int stop_signal() { return watch().received; }

bool checkpoint_requested() { return watch().wants_checkpoint; }

void clear_checkpoint_request() { watch().wants_checkpoint = false; }

SignalCleanup::SignalCleanup(std::function<void()> clean_up) {
    const std::scoped_lock lock(watch().mutex);
    watch().clean_up = std::move(clean_up);
}

SignalCleanup::~SignalCleanup() {
    const std::scoped_lock lock(watch().mutex);
    watch().clean_up = nullptr;
}

}  // namespace nefsim::run
