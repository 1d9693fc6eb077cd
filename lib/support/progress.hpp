// What a long set-up is doing, and a way to end it early.
#pragma once
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

namespace nefsim {

struct Interrupted : std::runtime_error {
    Interrupted() : std::runtime_error("the set-up was interrupted") {}
};

/// A thread reports to the one in whose `Scope` it is, if any, so the code between need not pass it on.
class Progress {
public:
    class Scope {
    public:
        explicit Scope(Progress* progress);
        ~Scope();
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        Progress* before_;
    };

    /// One part of the set-up, for as long as it lives. `total` is the cost of its pieces, if it has any.
    class Stage {
    public:
        explicit Stage(const char* name, double total = 0);
        ~Stage();
        Stage(const Stage&) = delete;
        Stage& operator=(const Stage&) = delete;
    };

    /// Some work of the present stage. The costliest that is under way is named.
    class Piece {
    public:
        Piece(const std::string& member, double cost);
        ~Piece();
        Piece(const Piece&) = delete;
        Piece& operator=(const Piece&) = delete;

    private:
        std::multimap<double, const std::string*>::iterator place_;
    };

    /// `at_stage_end` is never called at the same time as what `show` calls.
    explicit Progress(std::function<void()> at_stage_end = {}) : at_stage_end_(std::move(at_stage_end)) {}

    static Progress* current();
    /// Throws `Interrupted` after `interrupt`. So does each new stage and piece.
    static void check();

    // From any thread
    void interrupt() { is_interrupted_ = true; }
    /// Gives `take` a line such as "solving for decoders: 34%, now for vision", unless there is no stage.
    void show(const std::function<void(const std::string&)>& take);

private:
    std::function<void()> at_stage_end_;
    std::atomic<bool> is_interrupted_ = false;
    std::mutex mutex_;
    const char* stage_ = nullptr;
    double total_ = 0, done_ = 0;
    std::multimap<double, const std::string*> under_way_;
};

}  // namespace nefsim
