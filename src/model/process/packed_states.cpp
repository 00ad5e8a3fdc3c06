#include "model/process/packed_states.hpp"

#include <bit>

namespace sojourn::model {

// Without a range, the values 0, 1, -1, 2, ... above the start have the codes 0, 1, 2, 3, ...
std::uint64_t PackedStates::Field::code_of(double value) const {
  const std::int64_t offset = static_cast<std::int64_t>(value) - origin;
  return static_cast<std::uint64_t>(has_range ? offset : offset > 0 ? 2 * offset - 1 : -2 * offset);
}

PackedStates::PackedStates(const ProcessRules& rules) {
  for (const ProcessRules::Variable& variable : rules.variables) {
    const auto span = static_cast<std::uint64_t>(variable.range ? variable.range->size() - 1 : 1);
    fields_.push_back(
        {variable.range ? variable.range->low : static_cast<std::int64_t>(variable.start),
         variable.range.has_value(), static_cast<unsigned>(std::bit_width(span))});
  }
  lay_out();
  words_.resize(width_);
  for (std::size_t i = 0; i < fields_.size(); ++i)
    words_[fields_[i].word] |= fields_[i].code_of(rules.variables[i].start) << fields_[i].shift;
  fill_table(64);
}

void PackedStates::lay_out() {
  unsigned word = 0;
  unsigned used = 0;
  for (Field& field : fields_) {
    if (used + std::max(1U, field.bits) > 64) {
      ++word;
      used = 0;
    }
    field.word = word;
    field.shift = std::exchange(used, used + field.bits);
  }
  width_ = word + 1;
  scratch_.resize(width_);
}

void PackedStates::unpack(std::uint32_t state, std::span<double> values) const {
  const std::uint64_t* const words = &words_[state * width_];
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    const auto code = static_cast<std::int64_t>(words[field.word] >> field.shift & field.mask());
    values[i] = static_cast<double>(field.origin + (field.has_range ? code
                                                    : code % 2 == 1 ? (code + 1) / 2
                                                                    : -code / 2));
  }
}

void PackedStates::widen(std::uint32_t variable, std::uint64_t code) {
  const std::vector<Field> before = fields_;
  const std::size_t width_before = width_;
  const unsigned bits = fields_[variable].bits;
  fields_[variable].bits =
      std::min(56U, std::max(static_cast<unsigned>(std::bit_width(code)), bits + (bits + 1) / 2));
  // Among many variables, like ones are widened together, or each would take a pass of its own.
  for (Field& field : fields_)
    field.bits = fields_.size() > 64 && !field.has_range && field.bits == bits
                     ? fields_[variable].bits
                     : field.bits;
  lay_out();
  std::vector<std::uint64_t> words(size_ * width_);
  for (std::size_t state = 0; state < size_; ++state) {
    for (std::size_t i = 0; i < fields_.size(); ++i)
      words[state * width_ + fields_[i].word] |=
          (words_[state * width_before + before[i].word] >> before[i].shift & before[i].mask())
          << fields_[i].shift;
  }
  words_ = std::move(words);
  fill_table(table_.size());
}

std::uint32_t PackedStates::find_or_enter(const std::uint64_t* state, std::uint32_t number) {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < width_; ++i) {
    hash = (hash ^ state[i]) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 32U) * 0xBF58476D1CE4E5B9U;
  }
  const std::size_t last = table_.size() - 1;
  const auto tag = static_cast<std::uint32_t>(hash & ~last);
  for (std::size_t slot = hash >> std::countl_zero(last);; slot = (slot + 1) & last) {
    if (table_[slot] == 0) {
      table_[slot] = tag | (number + 1);
      return number;
    }
    if ((table_[slot] ^ tag) > last) continue;
    const std::uint32_t known = (table_[slot] ^ tag) - 1;
    const std::uint64_t* const other = &words_[known * width_];
    if (state[0] == other[0] && std::equal(state + 1, state + width_, other + 1)) return known;
  }
}

void PackedStates::fill_table(std::size_t slots) {
  table_ = HugeTable<std::uint32_t>(slots);
  for (std::uint32_t state = 0; state < size_; ++state)
    find_or_enter(&words_[state * width_], state);
}

std::uint32_t PackedStates::add(std::uint32_t from, std::span<const Machine::Change> changes) {
  for (const auto& [variable, value] : changes) {
    if (const std::uint64_t code = fields_[variable].code_of(value);
        code > fields_[variable].mask())
      widen(variable, code);
  }
  for (std::size_t i = 0; i < width_; ++i) scratch_[i] = words_[from * width_ + i];
  for (const auto& [variable, value] : changes) {
    const Field& field = fields_[variable];
    scratch_[field.word] = (scratch_[field.word] & ~(field.mask() << field.shift)) |
                           field.code_of(value) << field.shift;
  }
  if (const std::uint32_t known = find_or_enter(scratch_.data(), size_); known < size_)
    return known;
  ++size_;
  for (const std::uint64_t word : scratch_) words_.push_back(word);
  if (size_ > table_.size() / 2) fill_table(2 * table_.size());
  return size_ - 1;
}

}  // namespace sojourn::model
