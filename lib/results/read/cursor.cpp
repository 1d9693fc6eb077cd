#include "results/read/cursor.hpp"

#include <algorithm>
#include <cmath>

#include "results/datasets.hpp"

namespace nefsim::results {
namespace {

constexpr std::size_t values_at_once = 1 << 15, least_at_once = 1 << 10;

template <class Value>
void read_column(const Result& result, const StoredProbe& probe, const char* name, const Shape& start,
                 std::size_t count, std::vector<Value>& values) {
    hdf5::blaming("read", result.path(), [&] {
        read_part(open_dataset(result.file(), "probes/" + probe.name + "/" + name),
                  std::is_same_v<Value, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_UINT32, start, count, values.data());
    });
}

}  // namespace

SampleCursor::SampleCursor(const Result& result, const StoredProbe& probe, std::span<const std::size_t> slots,
                           std::size_t peers)
    : result_(result),
      probe_(probe),
      slots_(probe.rows == 0 ? slots.first(0) : slots),
      most_rows_(std::max(values_at_once / peers, least_at_once) / std::max<std::size_t>(probe.stored_width, 1) + 1),
      is_sweep_(result.sweep() != nullptr),
      is_padded_(probe.width() < probe.stored_width) {}

bool SampleCursor::next() {
    while (run_ < slots_.size()) {
        if (++row_ == probe_.rows) {
            row_ = 0;
            if (++run_ == slots_.size()) break;
        }
        if (slot() - first_slot_ >= slot_count_ || row_ - first_row_ >= times_.size()) load();
        if (take_sample()) return true;
    }
    return false;
}

bool SampleCursor::take_sample() {
    const std::size_t place = (slot() - first_slot_) * times_.size() + row_ - first_row_;
    sample_ = std::span(values_).subspan(place * probe_.stored_width, probe_.stored_width);
    if (!is_sweep_) return true;
    if (row_ == 0) end_ = result_.outcomes()[slot()].stopped ? result_.end_of(slot()) : INFINITY;
    const auto is_missing = [](double value) { return std::isnan(value); };
    if (std::ranges::all_of(sample_, is_missing)) return false;
    if (is_padded_) {
        std::ranges::fill(std::ranges::remove_if(sample_, is_missing), NAN);
        sample_ = sample_.first(probe_.width());
    }
    return true;
}

void SampleCursor::load() {
    first_slot_ = slot();
    first_row_ = row_;
    times_.resize(std::min(most_rows_, probe_.rows - row_));
    const bool has_all_rows = is_sweep_ && times_.size() == probe_.rows;
    slot_count_ = has_all_rows ? std::min(most_rows_ / probe_.rows, slots_.back() + 1 - first_slot_) : 1;
    values_.resize(slot_count_ * times_.size() * probe_.stored_width);
    read_column(result_, probe_, "t", {row_}, times_.size(), times_);
    if (has_all_rows) {
        read_column(result_, probe_, "data", {first_slot_}, slot_count_, values_);
    } else {
        read_column(result_, probe_, "data", is_sweep_ ? Shape{first_slot_, row_} : Shape{row_}, times_.size(),
                    values_);
    }
}

StoredProbe without_padding(const Result& result, const StoredProbe& probe, std::size_t slot) {
    StoredProbe own = probe;
    if (probe.has_events()) return own;
    SampleCursor sample(result, probe, {&slot, 1});
    if (!sample.next()) return own;
    std::size_t stride = 1;
    for (std::size_t axis = own.sample_shape.size(); axis-- > 0; stride *= probe.sample_shape[axis]) {
        std::size_t& length = own.sample_shape[axis];
        while (length > 1 && std::isnan(sample.values()[(length - 1) * stride])) --length;
    }
    if (own.meaning.labels.size() > own.width())
        own.meaning.labels.resize(own.sample_shape.size() == 1 ? own.width() : 0);
    return own;
}

EventCursor::EventCursor(const Result& result, const StoredProbe& probe, std::span<const std::size_t> slots)
    : result_(result),
      probe_(probe),
      is_wanted_(result.outcomes().size()),
      first_run_(result.sweep() != nullptr ? result.sweep()->first_run : 0) {
    for (const std::size_t slot : slots) is_wanted_[slot] = true;
}

bool EventCursor::next() {
    do {
        if (++place_ >= times_.size()) {
            if (loaded_ == probe_.rows) return false;
            load();
        }
        if (slot() >= is_wanted_.size()) throw result_.damaged("it has a spike of a run that it lacks");
    } while (!is_wanted_[slot()]);
    return true;
}

void EventCursor::load() {
    const std::size_t count = std::min(values_at_once, probe_.rows - loaded_);
    times_.resize(count);
    neurons_.resize(count);
    read_column(result_, probe_, "t", {loaded_}, count, times_);
    read_column(result_, probe_, "neuron", {loaded_}, count, neurons_);
    if (result_.sweep() != nullptr) {
        runs_.resize(count);
        read_column(result_, probe_, "run", {loaded_}, count, runs_);
    }
    loaded_ += count;
    place_ = 0;
}

}  // namespace nefsim::results
