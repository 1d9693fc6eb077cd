#include "support/threads.hpp"

#include <omp.h>

#include <future>
#include <vector>

namespace nefsim {

std::size_t core_count() { return static_cast<std::size_t>(omp_get_max_threads()); }

void on_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::vector<std::future<void>> threads;
    threads.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        threads.push_back(std::async(std::launch::async, [&work, i] {
            omp_set_num_threads(1);
            work(i);
        }));
    }
    for (std::future<void>& thread : threads) thread.get();
}

}  // namespace nefsim
