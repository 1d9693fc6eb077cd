#include "python/module/process.hpp"

#include <cblas.h>
#include <omp.h>

#include <cstdlib>
#include <future>
#include <mutex>
#include <optional>

#include "device/drivers.hpp"
#include "numerics/linear_algebra.hpp"
#include "support/progress.hpp"

namespace nefsim::python {
namespace {

/// PoCL reads its settings once, when devices are first listed. Child processes must not inherit ours.
class KeptVariable {
public:
    explicit KeptVariable(const char* name) : name_(name) {
        if (const char* value = std::getenv(name)) value_ = value;
    }
    ~KeptVariable() { value_ ? setenv(name_, value_->c_str(), 1) : unsetenv(name_); }
    KeptVariable(const KeptVariable&) = delete;
    KeptVariable& operator=(const KeptVariable&) = delete;

private:
    const char* name_;
    std::optional<std::string> value_;
};

std::vector<device::Device> list_devices() {
    const KeptSignalHandlers handlers;
    const KeptVariable folder("POCL_CACHE_DIR");
    const KeptVariable division("POCL_SIGFPE_HANDLER");
    device::prepare_drivers();
    return device::list_devices();
}

struct SharedBlas {
    std::mutex mutex;
    int builds = 0;  // under way, in any of Python's threads
    int python_threads = 1;
};
constinit SharedBlas blas;

/// Its priority runs it before the builder's own constructor.
[[gnu::constructor(101)]] void note_blas_threads() { blas.python_threads = openblas_get_num_threads(); }

}  // namespace

KeptSignalHandlers::KeptSignalHandlers() {
    for (int number = 1; number < SIGRTMIN; ++number) {
        struct sigaction handler {};
        if (sigaction(number, nullptr, &handler) == 0) handlers_[number] = handler;
    }
}

KeptSignalHandlers::~KeptSignalHandlers() {
    for (const auto& [number, handler] : handlers_) sigaction(number, &handler, nullptr);
}

void restore_blas_threads() { numerics::set_blas_threads(blas.python_threads); }

OneBlasThread::OneBlasThread() {
    const std::scoped_lock lock(blas.mutex);
    if (blas.builds++ > 0) return;
    note_blas_threads();
    numerics::set_blas_threads(1);
}

OneBlasThread::~OneBlasThread() {
    const std::scoped_lock lock(blas.mutex);
    if (--blas.builds == 0) restore_blas_threads();
}

std::vector<std::pair<std::string, std::string>> device_names() {
    std::vector<std::pair<std::string, std::string>> names;
    for (const device::Device& device : list_devices()) names.emplace_back(device.platform, device.name);
    return names;
}

device::Context open_device(const std::string& wish, const device::Warn& warn) {
    const KeptSignalHandlers handlers;
    return device::Context(device::choose_device(python::list_devices(), wish, warn));
}

void watched(const std::function<void()>& work, const std::function<void(const std::string&)>& watch) {
    Progress progress;
    std::future<void> done = std::async(std::launch::async, [&, threads = omp_get_max_threads()] {
        omp_set_num_threads(threads);
        const Progress::Scope scope(&progress);
        work();
    });
    try {
        while (done.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
            std::string doing;
            progress.show([&](const std::string& text) { doing = text; });
            watch(doing);
        }
    } catch (...) {
        progress.interrupt();
        throw;
    }
    done.get();
}

}  // namespace nefsim::python
