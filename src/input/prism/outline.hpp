// The first pass over a text in PRISM's language: what it declares, and where. Formulas are read
// later, since names may be used before they are declared, and a renamed module reads them again.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/formula/parser.hpp"

namespace sojourn::input {

class PrismOutline {
 public:
  enum class Holds : bool { model, properties };

  struct Definition {
    enum class Kind : std::uint8_t { integer, real, boolean, formula };
    Kind kind;
    std::size_t named_at;
    /// Nothing for an open constant.
    std::optional<std::size_t> formula_at;
  };
  using Renaming = std::map<std::string_view, std::string_view>;
  struct Module {
    std::string_view name;
    /// That of the module which it renames, if it does.
    std::size_t body_at;
    Renaming renaming{};
    std::string_view original{};
  };
  /// Its name may be empty.
  struct Part {
    std::string_view name;
    std::size_t at;
    std::size_t end = 0;
  };

  /// `name` is a file's, or else the place where the text was typed. Throws InputError.
  PrismOutline(std::string name, std::string text, Holds holds, bool is_file = true);
  PrismOutline(const PrismOutline&) = delete;
  PrismOutline& operator=(const PrismOutline&) = delete;

  [[nodiscard]] std::string_view text() const { return text_; }
  /// For tokens alone.
  [[nodiscard]] model::Parser tokens(std::size_t from) const { return {text_, no_names_, from}; }
  /// "brp.prism:12"
  [[nodiscard]] std::string place(std::size_t position) const;
  [[noreturn]] void fail(const model::FormulaFault& fault) const;
  /// Calls `read`, and gives a FormulaFault its place in this text.
  template <typename Read>
  auto locate(Read read) const {
    try {
      return read();
    } catch (const model::FormulaFault& fault) {
      fail(fault);
    }
  }

  bool has_rates = false;
  /// Constants, formulas and, with their quotes, labels.
  std::map<std::string_view, Definition> definitions;
  std::vector<std::size_t> globals;
  std::vector<Module> modules;
  std::vector<Part> rewards;
  std::optional<std::size_t> init;
  std::vector<Part> properties;

 private:
  [[nodiscard]] std::size_t line_of(std::size_t position) const;
  bool read_definition(model::Parser& parser);
  void read_model(model::Parser& parser);
  void read_module(model::Parser& parser, std::map<std::string_view, Module>& known);
  void read_property(model::Parser& parser);

  std::string name_;
  std::string text_;
  bool is_file_;
  std::vector<std::size_t> line_starts_{0};
  model::NameLookup no_names_{.find = {}, .dialect = model::Dialect::prism};
};

/// Throws a FormulaFault which says that Sojourn does not read `what`.
[[noreturn]] void refuse_in_prism(std::size_t position, std::string_view what,
                                  std::string_view instead);

/// The next token without its quotes, if it has them.
std::optional<std::string_view> accept_quoted(model::Parser& parser);

}  // namespace sojourn::input
