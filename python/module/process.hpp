// The process belongs to Python, so what the libraries change in it is put back.
#pragma once
#include <csignal>
#include <map>
#include <string>

#include "device/choice.hpp"
#include "device/context.hpp"

namespace nefsim::python {

/// PoCL's compiler installs handlers of its own, over Python's.
class KeptSignalHandlers {
public:
    KeptSignalHandlers();
    ~KeptSignalHandlers();
    KeptSignalHandlers(const KeptSignalHandlers&) = delete;
    KeptSignalHandlers& operator=(const KeptSignalHandlers&) = delete;

private:
    std::map<int, struct sigaction> handlers_;
};

/// NumPy may share our OpenBLAS, which the builder limits to one thread as it is loaded. This gives the others back.
void restore_blas_threads();

/// The builder's bits need that limit, so it holds while any of these lives.
class OneBlasThread {
public:
    OneBlasThread();
    ~OneBlasThread();
    OneBlasThread(const OneBlasThread&) = delete;
    OneBlasThread& operator=(const OneBlasThread&) = delete;
};

/// The platform and the name of each device, in the order of their numbers.
std::vector<std::pair<std::string, std::string>> device_names();

/// The arguments are as for `device::choose_device`.
device::Context open_device(const std::string& wish, const device::Warn& warn);

/// Does `work` on another thread, and meanwhile calls `watch` now and then with what it is doing, which may be empty.
/// If that throws, the work is interrupted.
void watched(const std::function<void()>& work, const std::function<void(const std::string&)>& watch);

}  // namespace nefsim::python
