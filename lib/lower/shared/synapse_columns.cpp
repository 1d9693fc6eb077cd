#include "lower/shared/synapse_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/draws.hpp"
#include "ir/spikes.hpp"
#include "support/memory.hpp"

namespace nefsim::lower {
namespace {

constexpr std::uint32_t nowhere = rows::NOWHERE;
constexpr std::uint64_t piece_synapses = 1 << 20;  // so that several threads lay a projection out

/// Where the synapses of one owner go in its ring.
struct Owner {
    std::uint32_t shift, rows, stride, lead;  // a row plus the shift may wrap around

    bool has(std::uint32_t row) const { return row + shift < rows; }
    std::uint32_t target(std::uint32_t row, std::uint32_t delay) const { return (delay - lead) * stride + row + shift; }
};

/// Some columns of one owner, whose synapses are one piece of the weights.
struct Piece {
    Owner owner;
    std::uint32_t first, end;
    std::size_t synapses;
    bool shares_weight;

    std::size_t weights() const { return shares_weight ? 1 : synapses; }
    std::size_t reals(std::size_t real_bytes) const {
        return std::max<std::size_t>(weights() + divide_up(4 * synapses, real_bytes), 1);
    }
    std::uint32_t* targets(const plan::Transfer& to) const {
        return reinterpret_cast<std::uint32_t*>(to.image + weights() * real_bytes(to.precision));
    }
};

template <class Real>
void draw_piece(const ir::Recipe& recipe, const Piece& piece, const plan::Transfer& to) {
    auto* const weights = reinterpret_cast<Real*>(to.image);
    std::uint32_t* const targets = piece.targets(to);
    std::size_t next = 0;
    for (std::uint32_t column = piece.first; column < piece.end; ++column) {
        const ir::ColumnDraws draws(recipe, column);
        for (std::uint32_t i = 0, count = recipe.counts[column]; i < count; ++i) {
            const std::uint32_t row = draws.row(i);
            if (!piece.owner.has(row)) continue;
            weights[piece.shares_weight ? 0 : next] = draws.weight<Real>(i);
            targets[next++] = piece.owner.target(row, draws.delay(i));
        }
    }
}

rows::Table add_table(Emitter& out, const ir::Quantiles& table) {
    return {out.constants.add(table.thresholds),
            table.is_smooth() ? nowhere : static_cast<std::uint32_t>(table.thresholds.size()),
            out.constants.add_reals(table.values)};
}

class ColumnStore {
public:
    ColumnStore(Emitter& out, const ir::Projection& projection, const Rings& rings)
        : out_(out),
          projection_(projection),
          rings_(rings),
          columns_(projection.input.size),
          recipe_(projection.recipe) {
        for (std::size_t i = 0; i < rings.rings.size(); ++i) {
            owners_.push_back({projection.first_row - rings.bounds[i], rings.bounds[i + 1] - rings.bounds[i],
                               rings.rings[i].stride, projection.lead});
        }
        recipe_ ? count_drawn() : sort_listed();
        const double factor = projection.input.terms[0].weight * projection.scale / (rings.unit > 0 ? rings.unit : 1);
        constants_ = out.constants.add_reals(
            std::array{factor, most_spikes * out.work.graph.signals[projection.input.terms[0].signal].unit});
    }

    std::vector<rows::ColumnsRow> add_owner(std::size_t owner, std::vector<rows::ColumnsRow>& drawing) const {
        std::vector<rows::ColumnsRow> made;
        const std::uint32_t bit = projection_.spikes.first;
        const bool is_drawn_there = recipe_ && adds_atomically(out_.machine) && out_.plan.options.pool == nullptr;
        const std::uint32_t recipe = projection_.is_procedural || is_drawn_there ? add_recipe(owners_[owner]) : nowhere;
        const bool is_concerned = projection_.first_row < rings_.bounds[owner + 1] &&
                                  rings_.bounds[owner] < projection_.first_row + projection_.rows;
        for (Piece piece{owners_[owner], 0, 0, 0, shares_weight_}; is_concerned && piece.first < columns_;
             piece.first = piece.end) {
            for (piece.synapses = 0;
                 piece.end < columns_ && (piece.synapses < piece_synapses || (bit + piece.end) % 1024 != 0);)
                piece.synapses += count(owner, piece.end++);
            rows::ColumnsRow& row =
                made.emplace_back(rows::ColumnsRow{.bits = out_.ref(projection_.spikes.words),
                                                   .first = bit + piece.first,
                                                   .end = bit + piece.end,
                                                   .parts = 1,
                                                   .input = out_.ref(projection_.input) + piece.first,
                                                   .column = piece.first,
                                                   .starts = add_piece_starts(owner, piece),
                                                   .weight_stride = shares_weight_ ? 0U : 1,
                                                   .targets = static_cast<std::uint32_t>(piece.weights()),
                                                   .recipe = recipe,
                                                   .constants = constants_,
                                                   .ring = rings_.rings[owner]});
            if (projection_.is_procedural) continue;
            plan::require_addressable("synapses of 1,024 neurons", piece.synapses, INT32_MAX);
            row.weights = is_drawn_there ? out_.add_fixed(piece.reals(out_.machine.real_bytes), nullptr)
                          : recipe_      ? add_drawn(piece)
                                         : add_listed(owner, piece);
            if (is_drawn_there) drawing.push_back(row);
            row.recipe = nowhere;
        }
        return made;
    }

private:
    std::size_t owner_of(std::uint32_t row) const { return (projection_.first_row + row) / rings_.bounds[1]; }

    std::uint32_t count(std::size_t owner, std::uint32_t column) const {
        const std::size_t key = owner * columns_ + column;
        if (sorted_) return sorted_->starts[key + 1] - sorted_->starts[key];
        return counts_.empty() ? recipe_->counts[column] : counts_[key];
    }

    void sort_listed() {
        const ir::Listing& listing = *projection_.listing;
        sorted_ = sort_by(listing.size(), owners_.size() * columns_, [&](std::size_t i) {
            return (owners_.size() == 1 ? 0 : owner_of(listing.rows[i]) * columns_) + listing.columns[i];
        });
        const std::vector<double>& weights = out_.work.contents.at(projection_.weights.values.get())->values;
        shares_weight_ = std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end();
    }

    void count_drawn() {
        shares_weight_ = recipe_->weights.values.size() == 1;
        if (projection_.is_procedural || owners_.size() == 1) return;
        const double synapses = std::accumulate(recipe_->counts.begin(), recipe_->counts.end(), 0.0);
        require_memory(
            synapses * sizeof(std::uint16_t), {},
            [&] { return fmt::format("a connection of {:.3g} synapses", synapses); },
            "give its transform \"procedural\": true, so that they are not stored");
        counts_.resize(owners_.size() * columns_);
#pragma omp parallel for schedule(dynamic, 64)
        for (std::uint32_t column = 0; column < columns_; ++column) {
            const ir::ColumnDraws draws(*recipe_, column);
            for (std::uint32_t i = 0; i < recipe_->counts[column]; ++i)
                ++counts_[owner_of(draws.row(i)) * columns_ + column];
        }
    }

    std::uint32_t add_recipe(const Owner& owner) const {
        const rows::RecipeRow row{recipe_->seed,
                                  recipe_->rows,
                                  ir::side_of(*recipe_),
                                  recipe_->own_rows.empty() ? nowhere : out_.constants.add(recipe_->own_rows),
                                  owner.shift,
                                  owner.lead,
                                  add_table(out_, recipe_->weights),
                                  add_table(out_, recipe_->delays)};
        return out_.tables.add(std::vector{row});
    }

    /// Those of procedural synapses may wrap around, since only their differences count.
    rows::Base add_piece_starts(std::size_t owner, const Piece& piece) const {
        std::vector<std::uint32_t> starts{0};
        for (std::uint32_t column = piece.first; column < piece.end; ++column)
            starts.push_back(starts.back() + count(owner, column));
        const std::size_t size = starts.size();
        return add_words(out_, size,
                         [starts = std::move(starts)](std::uint32_t* words) { std::ranges::copy(starts, words); });
    }

    rows::Base add_drawn(const Piece& piece) const {
        // The runs of a sweep mostly have the same recipe, which need not be drawn again to find that out.
        static const ArrayPtr any_recipe = share({});
        Digest cut = Digest()
                         .add_bytes(&piece.owner, sizeof piece.owner)
                         .add(piece.first)
                         .add(recipe_->seed)
                         .add(recipe_->rows)
                         .add(recipe_->repeats);
        cut.add_all(std::span(recipe_->counts).subspan(piece.first, piece.end - piece.first));
        if (!recipe_->own_rows.empty())
            cut.add_all(std::span(recipe_->own_rows).subspan(piece.first, piece.end - piece.first));
        for (const ir::Quantiles* table : {&recipe_->weights, &recipe_->delays})
            cut.add_all(table->thresholds).add_all(table->values);
        const auto layout = [recipe = recipe_, piece](const plan::Transfer& to) {
            if (!to.is_reading)
                (to.precision == Precision::float32 ? draw_piece<float> : draw_piece<double>)(*recipe, piece, to);
        };
        return out_.add_fixed(piece.reals(out_.machine.real_bytes), layout, {any_recipe, cut});
    }

    rows::Base add_listed(std::size_t owner, const Piece& piece) const {
        const std::size_t first = sorted_->starts[owner * columns_ + piece.first];
        return out_.add_fixed(
            piece.reals(out_.machine.real_bytes), [=, sorted = sorted_, listing = projection_.listing,
                                                   weights = projection_.weights](const plan::Transfer& to) {
                const auto move = to.of(*weights);
                std::uint32_t* const targets = piece.targets(to);
                for (std::size_t i = 0; i < piece.synapses; ++i) {
                    const std::uint32_t synapse = sorted->order[first + i];
                    if (!piece.shares_weight || to.is_reading || i == 0) move(piece.shares_weight ? 0 : i, synapse);
                    if (!to.is_reading)
                        targets[i] = piece.owner.target(listing->rows[synapse], listing->delay(synapse));
                }
            });
    }

    Emitter& out_;
    const ir::Projection& projection_;
    const Rings& rings_;
    std::uint32_t columns_;
    ir::RecipePtr recipe_;
    std::vector<Owner> owners_;
    std::shared_ptr<const Sorted> sorted_;  // of a listing: by owner and column
    std::vector<std::uint32_t> counts_;     // of a stored recipe with several owners: likewise
    bool shares_weight_ = false;
    std::uint32_t constants_ = 0;
};

}  // namespace

double stored_bytes(const ir::Projection& projection, const Machine& machine) {
    if (projection.is_procedural) return 0;
    if (!projection.recipe) return real(projection.listing->size()) * (4 + machine.real_bytes);
    return real(projection.recipe->size()) *
           (4 + (projection.recipe->weights.values.size() == 1 ? 0 : machine.real_bytes));
}

std::vector<std::vector<rows::ColumnsRow>> add_columns(Emitter& out, const ir::Projection& projection,
                                                       const Rings& rings, std::vector<rows::ColumnsRow>& drawing) {
    const ColumnStore store(out, projection, rings);
    std::vector<std::vector<rows::ColumnsRow>> by_owner;
    for (std::size_t owner = 0; owner < rings.rings.size(); ++owner)
        by_owner.push_back(store.add_owner(owner, drawing));
    return by_owner;
}

rows::ColumnsRow narrowed(rows::ColumnsRow row, std::uint32_t first, std::uint32_t end) {
    const std::uint32_t skipped = std::max(first, row.first) - row.first;
    for (std::uint32_t* field : {&row.first, &row.input, &row.column, &row.skip}) *field += skipped;
    row.end = std::min(row.end, end);
    return row;
}

}  // namespace nefsim::lower
