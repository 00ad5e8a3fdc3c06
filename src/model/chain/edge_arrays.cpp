#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "core/field_error.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "model/chain/edge_table.hpp"

namespace sojourn {
namespace {

/// The value is finite and not negative.
model::Weight weight_of(double value) {
  if (value == 0) return {};
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  return model::Weight::parse({text.data(), end}).value();
}

/// `field` is "edges" or "matrix".
model::EdgeTableBuilder collect(const EdgeArrays& arrays, const std::string& field) {
  if (arrays.states == 0) throw FieldError(field, "there must be at least one state");
  if (arrays.to.size() != arrays.from.size() || arrays.weights.size() != arrays.from.size())
    throw FieldError(field, "from, to and weights must have one length");
  if (!arrays.names.empty() && arrays.names.size() != arrays.states)
    throw FieldError(field, "there must be a name for each state, or none");
  model::EdgeTableBuilder builder(memory_limit({}));
  if (arrays.names.empty()) builder.number_states(arrays.states);
  std::vector<std::uint32_t> numbers;
  for (const std::string& name : arrays.names) {
    if (trim(name).empty()) throw FieldError(field, "a state's name is empty");
    numbers.push_back(builder.names().intern(trim(name)));
    if (field == "matrix" && builder.names().size() < numbers.size())
      throw FieldError(field, fmt::format("two rows have the name {}", quote(name)));
  }
  const auto number = [&](std::uint32_t state) {
    if (state >= arrays.states)
      throw FieldError(field, fmt::format("there is no state {} among {}", state, arrays.states));
    return numbers.empty() ? state : numbers[state];
  };
  for (std::size_t i = 0; i < arrays.from.size(); ++i) {
    const std::uint32_t from = number(arrays.from[i]);
    const std::uint32_t to = number(arrays.to[i]);
    const double weight = arrays.weights[i];
    if (!std::isfinite(weight) || weight < 0) {
      const char* fault = !std::isfinite(weight) ? "is not a finite number"
                          : from == to && field == "matrix"
                              ? "is negative, as in the generator of a CTMC, which is not supported"
                              : "is negative";
      throw FieldError(
          field, fmt::format("{}, from {} to {}, {}; a weight or a chance is 0 or more", weight,
                             quote(builder.names()[from]), quote(builder.names()[to]), fault));
    }
    builder.add(from, to, weight_of(weight));
  }
  return builder;
}

}  // namespace

Edges edges_from_arrays(const EdgeArrays& edges, Orientation orientation) {
  return collect(edges, "edges").finish_list(orientation);
}

Edges edges_from_sparse_matrix(const EdgeArrays& entries,
                               const std::optional<std::string>& remainder) {
  return collect(entries, "matrix")
      .finish_matrix(remainder, [](std::uint32_t, const std::string& cause) {
        throw FieldError("matrix", cause);
      });
}

}  // namespace sojourn
