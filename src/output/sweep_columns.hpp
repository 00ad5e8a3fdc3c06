#pragma once

#include "input/sweep.hpp"
#include "output/csv_writer.hpp"

namespace sojourn::output {

/// A column for each swept key, and for each key that one of the `cases` sets.
class SweepColumns {
 public:
  /// It leaves out the keys that a table has as columns of its own.
  SweepColumns(const input::Sweep& sweep, std::initializer_list<std::string_view> taken);

  void write(CsvWriter& csv, std::size_t point) const;
  /// For the kind of guide. It gives way to a swept key of its name.
  [[nodiscard]] std::string_view guide_heading() const;

 private:
  struct Column {
    std::string name;
    std::size_t axis = 0;
    /// By position on that axis. A case that does not set the key has no text.
    std::vector<input::SweepValue> values;
  };

  const input::Sweep& sweep_;
  std::vector<Column> columns_;
};

}  // namespace sojourn::output
