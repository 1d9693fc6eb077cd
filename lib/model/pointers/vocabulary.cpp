#include "model/pointers/vocabulary.hpp"

#include <algorithm>
#include <cmath>

#include "model/formats/text.hpp"
#include "model/pointers/expression.hpp"
#include "model/pointers/vectors.hpp"
#include "model/values.hpp"

namespace nefsim::model {
namespace {

// What the words are made from. No expression can spell these names.
constexpr const char* dimensions_name = "the vocabulary's dimensions";
constexpr const char* draws_name = "the vocabulary's random words";
constexpr const char* matrix_name = "the vocabulary's words";

constexpr int most_draws = 100;
constexpr double most_multiplications = 1e11;  // minutes of work

/// A letter beyond ASCII passes for a capital.
bool is_word(std::string_view name) {
    return expr::is_identifier(name) && name[0] != '_' && (name[0] < 'a' || name[0] > 'z');
}

/// The greatest dot product with one of `others`, but it stops at `enough`.
double similarity(const Array& word, const std::vector<Array>& others, double enough) {
    double greatest = -1;
    for (auto other = others.begin(); other != others.end() && greatest < enough; ++other) {
        greatest = std::max(greatest, pointers::dot(word.values, other->values));
    }
    return greatest;
}

}  // namespace

void Vocabulary::declare_words() {
    const Item& item = fields_.item();
    Scope& scope = fields_.scope();
    fields_.require_sound();
    scope.declare(dimensions_name, fields_.at("dimensions"), *this, [this] {
        if (const auto value = fields_.value("dimensions")) return *value;
        throw AlreadyReported{};
    });
    fields_.with("words", [&](const Item& words) { words->is_list() ? add_listed(words, false) : add_counted(words); });
    fields_.with("unitary", [&](const Item& words) { add_listed(words, true); });
    fields_.with("define", [&](const Item& definitions) {
        for (const Item& word : definitions.entries()) add_word(word->key, word, [this, word] { return define(word); });
    });
    fields_.require_sound();

    scope.declare(draws_name, item, *this, [this] { return Array::vector(draw_all()); });
    scope.declare(matrix_name, item, *this, [this] {
        Array rows{{words_.size(), dimensions()}, {}};
        for (const std::string& word : words_) {
            std::ranges::copy(fields_.scope().find(word)->array()->values, std::back_inserter(rows.values));
        }
        return rows;
    });
    const Scope::Origin of_words = scope.origin_of("words");
    has_matrix_name_ = of_words.scope == nullptr || of_words.vocabulary != nullptr;
    if (has_matrix_name_) scope.declare("words", item, *this, [this] { return matrix(); });
}

const Vocabulary& Vocabulary::needed_by(const Item& item, const Scope& scope) {
    if (scope.vocabulary()) return *scope.vocabulary();
    fail(item,
         "needs a vocabulary, in this network or one around it\n"
         "write \"vocabulary\": {{\"dimensions\": 64, \"words\": [\"RED\", \"BLUE\"]}}");
}

std::size_t Vocabulary::dimensions() const {
    return static_cast<std::size_t>(fields_.scope().find(dimensions_name)->number());
}

ArrayPtr Vocabulary::matrix() const { return fields_.scope().find(matrix_name)->array(); }

std::vector<std::string> Vocabulary::parameter_names() const {
    std::vector<std::string> names = words_;
    if (has_matrix_name_) names.emplace_back("words");
    return names;
}

void Vocabulary::lend_to(Scope& scope) const {
    for (const std::string& name : words_) {
        scope.declare(name, fields_.item(), *this, [this, name] { return *fields_.scope().find(name); });
    }
    scope.declare("words", fields_.item(), *this, [this] { return matrix(); });
}

void Vocabulary::add_word(const std::string& name, const Item& item, std::function<types::Value()> make) {
    Scope& scope = fields_.scope();
    if (!is_word(name)) {
        fail(item,
             "has the name {}, which cannot be a word\nstart with a capital letter, and use letters, digits and _",
             in_quotes(name));
    }
    if (const Scope::Origin origin = scope.origin_of(name); origin.scope == &scope) {
        fail(item, "has the word {}, which is {} already\nwords and parameters share one set of names", in_quotes(name),
             origin.vocabulary != nullptr ? "a word" : "a parameter");
    }
    scope.declare(name, item, *this, std::move(make));
    words_.push_back(name);
}

void Vocabulary::add_drawn(const std::string& name, const Item& item, bool is_unitary) {
    const std::size_t row = drawn_.size();
    add_word(name, item, [this, row] {
        const std::span all = fields_.scope().find(draws_name)->array()->values;
        const std::span own = all.subspan(row * dimensions(), dimensions());
        return Array::vector({own.begin(), own.end()});
    });
    drawn_[name] = {row, is_unitary};
}

void Vocabulary::add_listed(const Item& list, bool is_unitary) {
    if (!list->is_list() || (list->numbers && list->numbers->size() > 0)) {
        fail(list, "must be a list of words, such as [\"RED\", \"BLUE\"], but is {}", describe(*list.json));
    }
    for (std::size_t i = 0; i < list->items.size(); ++i) add_drawn(list.element(i).text(), list.element(i), is_unitary);
}

void Vocabulary::add_counted(const Item& count) {
    Scope& scope = fields_.scope();
    const std::string first(trimmed(count->text.substr(0, count->text.find_first_of(";,"))));
    if (is_word(first) && scope.find(first) == nullptr) {
        fail(count, "is the text {}\nwrite a list of words, such as [\"RED\", \"BLUE\"], or their number",
             in_quotes(count->text));
    }
    const types::Field whole{.kind = types::FieldKind::whole, .range = {.low = 0, .low_included = true}};
    const double number = read_field(count, whole, scope).number();
    scope.reading().admit_members(number, count);
    for (std::size_t i = 0; i < static_cast<std::size_t>(number); ++i) add_drawn(fmt::format("W{}", i), count, false);
}

std::vector<double> Vocabulary::draw_all() {
    Reading& reading = fields_.scope().reading();
    const std::size_t size = dimensions();
    double limit = 0.1;
    std::optional<Seed> seed;
    fields_.read("max_similarity", limit);
    fields_.read("seed", seed);
    fields_.require_sound();
    if (!seed) seed = derived_seed(fields_.scope().seed(), "vocabulary");
    constexpr double copies = 3, for_transforms = 48;
    const auto count = static_cast<double>(drawn_.size());
    reading.admit_values((copies * static_cast<double>(words_.size()) + for_transforms) * static_cast<double>(size),
                         fields_.item());
    if (limit < 1 && count * count * static_cast<double>(size) > most_multiplications) {
        fail(fields_.item(),
             "has {} words of {} dimensions, too many to compare with one another\n"
             "\"max_similarity\": 1 keeps each word's first draw",
             count, size);
    }

    std::vector<double> rows(drawn_.size() * size);
    std::vector<Array> earlier;
    bool are_apart = true;
    for (const auto& [name, drawn] : drawn_) {
        numerics::RandomStream stream(derived_seed(*seed, name));
        Array best;
        double least = INFINITY;
        for (int draw = 0; draw < most_draws && least >= limit; ++draw) {
            Array word = (drawn.is_unitary ? pointers::random_unitary : pointers::random_unit)(size, stream);
            const double own = earlier.empty() ? -HUGE_VAL : similarity(word, earlier, least);
            if (own >= least) continue;
            best = std::move(word);
            least = own;
        }
        are_apart = are_apart && least < limit;
        std::ranges::copy(best.values, &rows[drawn.row * size]);
        if (limit < 1) earlier.push_back(std::move(best));
    }
    if (!are_apart) {
        reading.diagnostics.warn(
            fields_.item(),
            fmt::format("has words that are more alike than its max_similarity of {}, even in the best of {} draws\n"
                        "use more than {} dimensions for {} words, or raise max_similarity",
                        limit, most_draws, size, count));
    }
    return rows;
}

ArrayPtr Vocabulary::define(const Item& item) const {
    if (!item->is_list() && !item->is(Json::Kind::object)) return pointers::read_constant(item, fields_.scope());
    ArrayPtr numbers = flatten_thin(read_array(item, fields_.scope()));
    if (numbers->shape == Shape{dimensions()}) return numbers;
    fail(item, "is {}, but the vocabulary has {} dimensions", describe(numbers->shape), dimensions());
}

}  // namespace nefsim::model
