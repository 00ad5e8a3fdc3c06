// A formula's values for a chunk of walkers. Included once for each Highway target.

#if defined(SOJOURN_SIMULATE_RULE_COLUMN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SOJOURN_SIMULATE_RULE_COLUMN_INL
#undef SOJOURN_SIMULATE_RULE_COLUMN_INL
#else
#define SOJOURN_SIMULATE_RULE_COLUMN_INL
#endif

#include "simulate/columns/columns-inl.hpp"
#include "simulate/columns/rule_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {

/// One instruction for all walkers.
struct ColumnOperation {
  template <model::Instruction::Code code>
  void operator()() const {
    const auto [a, b, c] = operands;
    double* HWY_RESTRICT const results = out;
    for (std::size_t i = 0, size = count; i < size; ++i)
      results[i] = model::operate<code>(a[i], b[i], c[i]);
  }

  std::array<const double*, 3> operands;
  double* out;
  std::size_t count;
};

/// For one thread.
class RuleColumn {
 public:
  explicit RuleColumn(const RuleTable& table)
      : table_(table),
        program_(table.rule().program()),
        scratch_(table.keeps_values() ? 0 : program_.instructions.size()) {
    for (std::size_t i = 0; i < scratch_.size(); ++i)
      scratch_[i].fill(program_.instructions[i].constant);
    if (is_constant_) values_.fill(table.find({}));
  }

  [[nodiscard]] const double* values() const { return values_.data(); }

  /// The values on the walkers' cells. Only where needed(i) holds is a fault an error, and the
  /// value as RuleTable::find() gives it.
  template <typename Needed>
  HWY_INLINE const Column& read(const Chunk& chunk, Needed needed) {
    if (is_constant_) return values_;
    table_.keeps_values() ? look_up(chunk) : run(chunk);
    const auto is_missing = [&](std::size_t i)
                                HWY_ATTR { return std::isnan(needed(i) ? values_[i] : 0); };
    for (const std::size_t i : Selection::where(chunk.size, is_missing))
      values_[i] = table_.find(chunk.cell(i, program_.axes));
    return values_;
  }

 private:
  using Code = model::Instruction::Code;
  using Role = model::CellRule::Role;

  void look_up(const Chunk& chunk) {
    const std::size_t count = chunk.size;
    Integers cells;
    fill(cells, count, 0);
    for (std::size_t axis = 0; axis < program_.axes; ++axis) {
      const auto low = static_cast<std::int32_t>(table_.box()[axis].low);
      const auto length = static_cast<std::int32_t>(table_.box()[axis].size());
      if (length == 1) continue;
      const std::int32_t* const coordinates = chunk.columns[axis];
      for (std::size_t i = 0; i < count; ++i) cells[i] = cells[i] * length + (coordinates[i] - low);
    }
    table_.look_up({cells.data(), count}, values_.data());
  }

  void run(const Chunk& chunk) {
    const std::size_t count = chunk.size;
    for (std::size_t at = 0; at < scratch_.size(); ++at) {
      const model::Instruction& one = program_.instructions[at];
      if (one.code == Code::coordinate) {
        std::copy_n(chunk.columns[one.index], count, scratch_[at].begin());
      } else if (one.code == Code::random) {
        for (std::size_t i = 0; i < count; ++i) {
          const auto coordinate = [&](std::size_t axis)
                                      HWY_ATTR { return std::int64_t{chunk.columns[axis][i]}; };
          scratch_[at][i] = static_cast<double>(static_cast<std::int64_t>(
              model::random_numerator(one.index, program_.axes, coordinate)));
        }
      } else if (one.code != Code::constant) {
        const auto [a, b, c] = one.operands;
        model::with_code(
            one.code, ColumnOperation{{scratch_[a].data(), scratch_[b].data(), scratch_[c].data()},
                                      scratch_[at].data(),
                                      count});
      }
    }
    const Role role = table_.rule().role();
    role == Role::condition ? finish<Role::condition>(count)
    : role == Role::weight  ? finish<Role::weight>(count)
                            : finish<Role::chance>(count);
  }

  template <Role role>
  void finish(std::size_t count) {
    const double* const numerators = scratch_[program_.numerator].data();
    const double* const denominators = scratch_[program_.denominator].data();
    if (program_.instructions[program_.denominator].constant == 1) {
      for (std::size_t i = 0; i < count; ++i) values_[i] = value_from<role>(numerators[i], 1);
      return;
    }
    for (std::size_t i = 0; i < count; ++i)
      values_[i] = value_from<role>(numerators[i], denominators[i]);
  }

  Column values_{};
  const RuleTable& table_;
  const model::Program& program_;
  bool is_constant_ = table_.rule().expression().constant() != nullptr;
  /// By instruction.
  std::vector<Column> scratch_;
};

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
