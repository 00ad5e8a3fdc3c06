#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sojourn/exact/lifetime.hpp"
#include "sojourn/exact/survival.hpp"
#include "sojourn/simulate/survival.hpp"

namespace sojourn {

/// What a command found. Immutable and cheap to copy; each form is made when it is asked for.
class Result {
 public:
  struct Figure {
    /// "03-survival-curve.svg"
    std::string file_name;
    std::string caption;
    /// A whole file.
    std::string svg;
  };

  struct Point {
    /// "steps = 30, size = [8, 8]"; empty without a sweep.
    std::string parameters;
    std::optional<Estimate> estimate;
    std::optional<ExactResult> exact;
  };

  enum class Verdict { passed, inconclusive, rejected };

  struct Check {
    std::string name;
    /// In words.
    std::string finding;
    Verdict verdict = Verdict::inconclusive;
    double p_value = 1;
    /// For validate, an index into points().
    std::size_t point = 0;
  };

  struct Content;
  explicit Result(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

  /// What the program prints, with and without --json.
  void write_json(std::ostream& out) const;
  void write_text(std::ostream& out) const;
  /// The report of run, validate or audit; otherwise empty.
  [[nodiscard]] std::string html() const;
  /// The report's figures, or those of a report that this result is enough for.
  [[nodiscard]] std::vector<Figure> figures() const;

  /// One for exact and simulate. For run and validate, one for each point of the sweep.
  [[nodiscard]] std::vector<Point> points() const;
  /// Null unless the command was lifetime.
  [[nodiscard]] const Lifetime* lifetime() const;
  /// Those of validate or audit.
  [[nodiscard]] std::vector<Check> checks() const;
  /// On them all. Other commands count as passed.
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] bool passed() const { return verdict() == Verdict::passed; }
  /// False if simulate has no estimate that can be trusted.
  [[nodiscard]] bool has_answer() const;
  /// Why the estimate, or that of a run's featured point, should be read with care.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  std::shared_ptr<const Content> content_;
};

}  // namespace sojourn
