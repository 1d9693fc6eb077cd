#include "plan/plan.hpp"

#include <bit>
#include <cstring>

#include "plan/details.hpp"
#include "plan/periods.hpp"
#include "plan/rows.hpp"

namespace nefsim::plan {
namespace {

void fill_sampling(const SamplingFeed& feed, std::uint64_t first_step, std::uint32_t steps, std::byte* to) {
    const ir::Sampling& sampling = feed.sampling;
    std::uint32_t rows = 0;
    std::uint64_t part = 0;
    for (std::uint64_t step = first_step; step < first_step + steps; ++step) {
        std::array<std::uint32_t, 2> words{rows::NOWHERE, 0};
        if (sampling.keeps(step)) {
            if (!feed.reduces || rows == 0 || sampling.part(step) != part) ++rows;
            words[0] = rows - 1;
            part = sampling.part(step);
            if (feed.reduces) {
                const std::uint64_t before_part = sampling.start + part * sampling.part_steps;
                const std::uint64_t seen =
                    periods_until(sampling.period, step) - periods_until(sampling.period, before_part);
                words[1] = std::bit_cast<std::uint32_t>(static_cast<float>(seen));
            }
        }
        std::memcpy(to + (step - first_step) * sizeof words, words.data(), sizeof words);
    }
}

void fill_time_terms(const TimeFeed& feed, double dt, std::uint64_t first_step, std::uint32_t steps, std::byte* to) {
    for (std::uint32_t s = 0; s < steps; ++s) {
        const std::vector<Array> results = feed.terms->evaluate({}, static_cast<double>(first_step + s) * dt);
        for (std::size_t i = 0; i < results.size(); ++i) {
            const std::vector<float> values(results[i].values.begin(), results[i].values.end());
            std::memcpy(to + 4 * (feed.offsets[i] + s * values.size()), values.data(), 4 * values.size());
        }
    }
}

template <class Real>
Array read_matrix(const LearnedMatrix& matrix, std::span<const std::byte> state) {
    Array weights = Array::filled(matrix.shape);
    for (const MatrixTile& tile : matrix.tiles) {
        for (std::uint32_t i = 0; i < tile.rows; ++i) {
            for (std::uint32_t j = 0; j < tile.columns; ++j) {
                Real value;
                std::memcpy(&value, &state[(tile.offset + tile.place(i, j)) * sizeof value], sizeof value);
                weights(tile.first_row + i, tile.first_column + j) = value;
            }
        }
    }
    return weights;
}

}  // namespace

std::uint64_t Plan::device_bytes() const {
    return constants.bytes + tables.bytes + state.bytes + signals.bytes + 2 * (feed_bytes + probe_bytes);
}

Fault Plan::fault(std::uint32_t word) const {
    const std::uint32_t place = (word + 1 - fault_word(0)) / 2;
    return {details->fault_members.at(place), word != fault_word(place)};
}

void Plan::fill_feed(std::uint64_t first_step, std::uint32_t steps, std::span<std::byte> feed) const {
    for (const SamplingFeed& part : details->sampling_feeds)
        fill_sampling(part, first_step, steps, &feed[4ULL * part.offset]);
    for (const TimeFeed& part : details->time_feeds) fill_time_terms(part, details->dt, first_step, steps, feed.data());
}

bool Plan::has_learned() const { return !details->learned.empty(); }

std::vector<Plan::Learned> Plan::learned(std::span<const std::byte> state) const {
    std::vector<Learned> all;
    for (const LearnedMatrix& matrix : details->learned) {
        all.push_back(
            {matrix.path, real_bytes() == 4 ? read_matrix<float>(matrix, state) : read_matrix<double>(matrix, state)});
    }
    return all;
}

}  // namespace nefsim::plan
