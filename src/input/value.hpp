// Settings as the user typed them, in a config or in flags, each with its place.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sojourn/core/error.hpp"
#include "sojourn/model/formula.hpp"

namespace sojourn::input {

class Scope;

/// A config file, or one flag.
struct Source {
  /// "knight.toml" or "--steps"
  std::string name;
  /// What relative paths in it start from.
  std::filesystem::path folder{};
  bool is_flag = false;
};

struct Value {
  enum class Kind : std::uint8_t { number, text, boolean, date, list, table };

  Kind kind = Kind::table;
  std::uint32_t line = 0;
  std::shared_ptr<const Source> source{};
  /// For all but lists and tables. A number keeps its digits as typed.
  std::string text{};
  /// Its name in the table that holds it.
  std::string key{};
  /// A list's elements or a table's entries, in the order typed.
  std::vector<Value> items{};

  [[nodiscard]] const Value* find(std::string_view name) const;
  /// "knight.toml:7" or "--steps"
  [[nodiscard]] std::string place() const;
  /// On one line, in TOML's syntax.
  [[nodiscard]] std::string to_toml() const;
  /// A table as the text of a config, with each table in it under a heading.
  [[nodiscard]] std::string to_config() const;
};

/// A value being read as a particular setting. Each reader throws InputError, with the place, the
/// path, the value and what is allowed, if the value does not suit.
class Field {
 public:
  /// With a scope, a number may be written as a formula of its parameters.
  Field(const Value& value, std::string path, const Scope* scope = nullptr)
      : value_(&value), path_(std::move(path)), scope_(scope) {}

  [[nodiscard]] const Value& value() const { return *value_; }
  [[nodiscard]] bool is(Value::Kind kind) const { return value_->kind == kind; }

  [[nodiscard]] std::string message(std::string_view cause) const;
  [[noreturn]] void fail(std::string_view cause) const { throw InputError(message(cause)); }
  /// Fails with "expected <wanted>, but found <the value>".
  [[noreturn]] void reject(std::string_view wanted) const;

  /// Calls `read`, and gives this place to any InputError from it.
  template <typename Read>
  auto blame(Read read) const {
    try {
      return read();
    } catch (const LimitError& error) {
      throw LimitError(message(error.what()));
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool boolean() const;
  /// A number, or a string such as "1/3".
  [[nodiscard]] Rational rational() const;
  /// Whether it is a decimal or a ratio of two, which need no parser and have no limit of length.
  [[nodiscard]] bool is_plain_number() const;
  /// A number or a formula, which may use the coordinates of a board with so many axes.
  [[nodiscard]] Formula formula(std::size_t axes) const;
  /// The nearest double to rational().
  [[nodiscard]] double real() const;
  /// A whole number, however it is written: 1e9, 1_000.
  [[nodiscard]] std::int64_t integer() const;
  /// A whole number from `least` to `most`. Above `most`, the error is a LimitError.
  [[nodiscard]] std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  /// The position in `words` of the text, in any letter case.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& words) const;

  /// The elements. `wanted` describes the list, for the message if this is none.
  [[nodiscard]] std::vector<Field> list(std::string_view wanted) const;
  [[nodiscard]] std::vector<std::int64_t> integers(std::string_view wanted) const;

  /// The entries of a table.
  [[nodiscard]] std::vector<Field> entries(std::string_view wanted) const;
  /// Checks that this is a table with no keys but the known ones.
  void check_keys(const std::vector<std::string>& known, std::string_view wanted) const;
  [[nodiscard]] bool has(std::string_view key) const { return value_->find(key) != nullptr; }
  /// A table's entry, which must be there.
  Field operator[](std::string_view key) const;

 private:
  [[nodiscard]] std::string place() const;
  [[nodiscard]] Rational whole(std::string_view wanted) const;

  const Value* value_;
  std::string path_;
  const Scope* scope_;
};

}  // namespace sojourn::input
