// The stop signals SIGINT, SIGTERM and SIGHUP, and SIGUSR1. PoCL replaces signal handlers and no signal wakes a waiting
// queue, so a thread waits for them.
#pragma once
#include <functional>

namespace nefsim::run {

/// Call it before any thread exists. It also turns a broken pipe and a file-size limit from signals into errors of the
/// call that meets them.
void block_stop_signals();

/// Starts the waiting thread. A stop signal then ends the process at once, with 128 + n. Call it before any driver is
/// loaded: SIGHUP has no effect if it is ignored at this point.
void watch_stop_signals();

/// From now on a signal is only recorded. Another one, a second or more later, still ends the process.
void defer_stop_signals();

/// The recorded signal, or 0.
int stop_signal();

/// Whether SIGUSR1 has come since the request was last cleared.
bool checkpoint_requested();
void clear_checkpoint_request();

/// Calls `clean_up`, on another thread, if a signal ends the process while this exists and signals are not deferred.
class SignalCleanup {
public:
    explicit SignalCleanup(std::function<void()> clean_up);
    ~SignalCleanup();
    SignalCleanup(const SignalCleanup&) = delete;
    SignalCleanup& operator=(const SignalCleanup&) = delete;
};

inline constexpr int signal_exit_base = 128;

}  // namespace nefsim::run
