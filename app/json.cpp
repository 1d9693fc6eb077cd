#include "app/json.hpp"

#include <nlohmann/json.hpp>

namespace nefsim::app {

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
