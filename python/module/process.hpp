// The process belongs to Python, so what the libraries change in it is put back.
#pragma once
#include <csignal>
#include <map>
#include <string>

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

/// The builder sets the number of threads of OpenBLAS, which NumPy may share.
class KeptBlasThreads {
public:
    KeptBlasThreads();
    ~KeptBlasThreads();
    KeptBlasThreads(const KeptBlasThreads&) = delete;
    KeptBlasThreads& operator=(const KeptBlasThreads&) = delete;

private:
    int threads_;
};

/// The platform and the name of each device, in the order of their numbers.
std::vector<std::pair<std::string, std::string>> device_names();

/// `wish` is as for `device::choose_device`.
device::Context open_device(const std::string& wish);

}  // namespace nefsim::python
