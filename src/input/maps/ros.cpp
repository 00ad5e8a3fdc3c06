#include "input/maps/ros.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <map>
#include <memory>

#include "core/text.hpp"
#include "input/table/fields.hpp"

namespace sojourn::input {
namespace {

struct Scalar {
  std::string text;
  std::size_t line;
};

/// The entries of the outermost mapping that are no lists.
std::map<std::string, Scalar> parse_scalars(std::string_view text, const FileContext& context) {
  yaml_parser_t parser{};
  if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parsing(&parser,
                                                                              yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
  yaml_document_t document{};
  if (yaml_parser_load(&parser, &document) == 0)
    context.fail(parser.problem_mark.line + 1,
                 fmt::format("not valid YAML: {}",
                             parser.problem != nullptr ? parser.problem : "out of memory"));
  const std::unique_ptr<yaml_document_t, decltype(&yaml_document_delete)> loaded(
      &document, yaml_document_delete);

  std::map<std::string, Scalar> scalars;
  const yaml_node_t* root = yaml_document_get_root_node(&document);
  if (root == nullptr || root->type != YAML_MAPPING_NODE) return scalars;
  const auto text_of = [](const yaml_node_t* node) {
    return std::string(reinterpret_cast<const char*>(node->data.scalar.value),
                       node->data.scalar.length);
  };
  for (const yaml_node_pair_t& pair :
       std::span(root->data.mapping.pairs.start, root->data.mapping.pairs.top)) {
    const yaml_node_t* key = yaml_document_get_node(&document, pair.key);
    const yaml_node_t* value = yaml_document_get_node(&document, pair.value);
    if (key->type != YAML_SCALAR_NODE || value->type != YAML_SCALAR_NODE) continue;
    if (!scalars.try_emplace(text_of(key), Scalar{text_of(value), key->start_mark.line + 1}).second)
      context.fail(key->start_mark.line + 1, quote(text_of(key)) + " is given twice");
  }
  return scalars;
}

}  // namespace

bool is_ros_map(std::string_view text) {
  const auto has = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  return text.size() < 100'000 && has(":") && has("image") && (has("_thresh") || has("resolution"));
}

RosMap parse_ros_map(std::string_view text, const FileContext& context) {
  const std::map<std::string, Scalar> scalars = parse_scalars(text, context);
  const auto need = [&](const std::string& key) {
    if (!scalars.contains(key) || scalars.at(key).text.empty())
      context.fail(0, fmt::format("a ROS map needs the key {}", key));
    return scalars.at(key);
  };
  const auto share = [&](const std::string& key) {
    const auto [typed, line] = need(key);
    const double value = lower(typed) == "true"    ? 1
                         : lower(typed) == "false" ? 0
                                                   : rough_value(typed);
    if (!(value >= 0 && value <= 1))
      context.fail(line, fmt::format("{} is {}, but must be from 0 to 1", key, quote(typed)));
    return value;
  };
  RosMap map{need("image").text,
             {share("free_thresh"), share("occupied_thresh"),
              scalars.contains("negate") && share("negate") != 0}};
  if (map.occupancy.free_below > map.occupancy.occupied_above)
    context.fail(need("free_thresh").line, "free_thresh is above occupied_thresh");
  const Scalar mode = scalars.contains("mode") ? need("mode") : Scalar{"trinary", 0};
  map.occupancy.raw = lower(mode.text) == "raw";
  if (!map.occupancy.raw && lower(mode.text) != "trinary" && lower(mode.text) != "scale")
    context.fail(mode.line,
                 fmt::format("the mode {} is not trinary, scale or raw", quote(mode.text)));
  return map;
}

}  // namespace sojourn::input
