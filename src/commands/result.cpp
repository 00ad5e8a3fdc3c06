#include "commands/content.hpp"

namespace sojourn {

void Result::write_json(std::ostream& out) const { content_->write_json(out); }

void Result::write_text(std::ostream& out) const { content_->write_text(out); }

std::string Result::html() const { return content_->page_is_report ? content_->page().html() : ""; }

std::vector<Result::Figure> Result::figures() const {
  std::vector<Figure> figures;
  if (!content_->page) return figures;
  const report::Page page = content_->page();
  for (const auto& [file_name, svg, caption] : page.figures())
    figures.push_back({file_name, caption, svg});
  return figures;
}

std::vector<Result::Point> Result::points() const {
  return content_->points ? content_->points() : std::vector<Point>();
}

const Lifetime* Result::lifetime() const { return content_->lifetime.get(); }

std::vector<Result::Check> Result::checks() const {
  std::vector<Check> checks;
  if (!content_->judgement) return checks;
  for (const study::Check& check : content_->judgement->checks)
    checks.push_back({check.name, check.finding, static_cast<Verdict>(check.verdict), check.p_value,
                      check.point});
  return checks;
}

Result::Verdict Result::verdict() const {
  return content_->judgement ? static_cast<Verdict>(content_->judgement->verdict) : Verdict::passed;
}

bool Result::has_answer() const { return content_->has_answer; }

const std::vector<std::string>& Result::warnings() const { return content_->warnings; }

}  // namespace sojourn
