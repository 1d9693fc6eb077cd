#include "app/json.hpp"

#include <nlohmann/json.hpp>
#include <span>

namespace nefsim::app {
namespace {

Json nested_lists(std::span<const double> values, std::span<const std::size_t> shape) {
    if (shape.empty()) return values[0];
    std::vector<Json> items(shape[0]);
    const std::size_t width = values.size() / std::max<std::size_t>(shape[0], 1);
    for (std::size_t i = 0; i < items.size(); ++i)
        items[i] = nested_lists(values.subspan(i * width, width), shape.subspan(1));
    return Json::list(items);
}

}  // namespace

Json::Json(double value) : text_(nlohmann::json(value).dump()) {}

Json::Json(const std::string& value)
    : text_(nlohmann::json(value).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)) {}

Json Json::list(const std::vector<Json>& items) {
    Json json;
    json.text_ = "[";
    for (const Json& item : items) json.text_ += (json.text_.size() > 1 ? ", " : "") + item.text_;
    json.text_ += "]";
    return json;
}

Json Json::object(const std::vector<Field>& fields) {
    Json json;
    json.text_ = "{";
    for (const auto& [key, value] : fields) {
        json.text_ += (json.text_.size() > 1 ? ", " : "") + Json(key).text_ + ": " + value.text_;
    }
    json.text_ += "}";
    return json;
}

Json to_json(const Parameter& parameter) {
    return parameter.value ? nested_lists(parameter.value->values, parameter.value->shape) : Json(parameter.json);
}

Json to_json(const std::vector<Problem>& problems) {
    std::vector<Json> items;
    items.reserve(problems.size());
    for (const Problem& problem : problems) {
        const Location& where = problem.where;
        items.push_back(Json::object({{"file", where.file ? Json(*where.file) : Json()},
                                      {"line", where.line != 0 ? Json(where.line) : Json()},
                                      {"column", where.column != 0 ? Json(where.column) : Json()},
                                      {"message", problem.message}}));
    }
    return Json::list(items);
}

}  // namespace nefsim::app
