#include "support/progress.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/error.hpp"

namespace nefsim {
namespace {

thread_local Progress* own = nullptr;

}  // namespace

Progress::Scope::Scope(Progress* progress) : before_(std::exchange(own, progress)) {}

Progress::Scope::~Scope() { own = before_; }

Progress::Stage::Stage(const char* name, double total) {
    if (own == nullptr) return;
    check();
    const std::scoped_lock lock(own->mutex_);
    own->stage_ = name;
    own->total_ = total;
    own->done_ = 0;
}

Progress::Stage::~Stage() {
    if (own == nullptr) return;
    const std::scoped_lock lock(own->mutex_);
    own->stage_ = nullptr;
    if (own->at_stage_end_) own->at_stage_end_();
}

Progress::Piece::Piece(const std::string& member, double cost) {
    if (own == nullptr) return;
    check();
    const std::scoped_lock lock(own->mutex_);
    place_ = own->under_way_.emplace(cost, &member);
}

Progress::Piece::~Piece() {
    if (own == nullptr) return;
    const std::scoped_lock lock(own->mutex_);
    own->done_ += place_->first;
    own->under_way_.erase(place_);
}

Progress* Progress::current() { return own; }

void Progress::check() {
    if (own != nullptr && own->is_interrupted_) throw Interrupted();
}

void Progress::show(const std::function<void(const std::string&)>& take) {
    const std::scoped_lock lock(mutex_);
    if (stage_ == nullptr) return;
    std::string text = stage_;
    if (total_ > 0) text += fmt::format(": {}%", static_cast<int>(100 * done_ / total_));
    if (!under_way_.empty()) text += ", now for " + printable(*under_way_.rbegin()->second);
    take(text);
}

}  // namespace nefsim
