#pragma once

#include <functional>

#include "report/html.hpp"
#include "runner/procedure.hpp"
#include "sojourn/commands/result.hpp"

namespace sojourn {

/// The functions hold what they need.
struct Result::Content {
  std::function<void(std::ostream&)> write_json;
  std::function<void(std::ostream&)> write_text;
  std::function<report::Page()> page{};
  /// Otherwise the page serves only for its figures.
  bool page_is_report = false;
  std::function<std::vector<Point>()> points{};
  std::shared_ptr<const Lifetime> lifetime{};
  std::shared_ptr<const study::Judgement> judgement{};
  std::vector<std::string> warnings{};
  bool has_answer = true;
};

namespace command {

inline Result make_result(Result::Content content) {
  return Result(std::make_shared<const Result::Content>(std::move(content)));
}

/// Of run, validate, merge or report.
Result result_of(runner::Results results);

records::Shard read_shard(const std::optional<std::string>& typed);

}  // namespace command
}  // namespace sojourn
