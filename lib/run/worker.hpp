#pragma once
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace nefsim::run {

/// A thread that does tasks in the order in which they were given.
class Worker {
public:
    /// The future passes on what the task throws.
    std::future<void> submit(std::function<void()> task) {
        const std::scoped_lock lock(mutex_);
        tasks_.emplace_back(std::move(task));
        changed_.notify_one();
        return tasks_.back().get_future();
    }

private:
    void work(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [this] { return !tasks_.empty(); })) {
            std::packaged_task<void()> task = std::move(tasks_.front());
            tasks_.pop_front();
            lock.unlock();
            task();
            lock.lock();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<std::packaged_task<void()>> tasks_;
    std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

}  // namespace nefsim::run
