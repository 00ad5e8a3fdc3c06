#include "runner/store/store.hpp"

#include <fmt/format.h>

#include <ostream>

#include "core/text.hpp"
#include "runner/schema.hpp"

namespace sojourn::runner {
namespace {

namespace fs = std::filesystem;

std::string describe(records::Shard shard) {
  return shard.count == 1 ? "a whole experiment"
                          : fmt::format("shard {}/{}", shard.index, shard.count);
}

Plan decode_plan(std::string_view json) {
  auto plan = decode<Plan>(json);
  if (plan.points.size() != plan.sweep.points() || plan.featured >= plan.points.size() ||
      plan.shard.index < 1 || plan.shard.index > plan.shard.count)
    throw InputError("its plan does not hold together");
  return plan;
}

}  // namespace

Store::Store(const Folder& folder, Mode mode, bool fresh)
    : folder_(folder), path_(journal_file(folder.path(), mode)) {
  if (std::error_code error; fresh || !exists(path_, error)) return;
  damage_ = read_journal(path_, [&](std::string_view kind, std::string_view json) {
    if (kind == "agenda") {
      plan_ = decode_plan(json);
    } else if (kind == "ending") {
      const auto [machine, finished] = decode<std::tuple<records::MachineFacts, bool>>(json);
      ending_ = Ending{machine, finished};
    } else {
      Entry entry = kind == "sum" ? Entry(decode<PartialSum>(json)) : decode<KeyedResult>(json);
      count(entry, json.size());
      cache_.restore(std::move(entry));
    }
  });
  // Every journal begins with its plan, and that part is never torn by a crash.
  if (!plan_ && damage_.lines == 0) damage_ = {1, 2};
  const std::string name = printable(path_.string());
  if (is_damaged()) {
    folder.note(
        fmt::format("{}:{}: {} damaged; all that is whole is kept, and the command that made it, "
                    "without --fresh, can redo the rest.",
                    name, damage_.first_line,
                    damage_.lines == 1 ? "this record is"
                                       : with_commas(damage_.lines) + " records from here on are"));
  } else if (damage_.torn) {
    folder.note(name + ": its last record was cut short; all before it are kept.");
  }
}

void Store::require_extension(const Plan& plan) const {
  const bool finished = ending_ && ending_->finished;
  if (!plan_ || (!finished && !cache_.has_sums())) return;
  constexpr std::string_view advice =
      "Nothing was changed. Choose another --out, or give --fresh to discard what is there.";
  if (plan_->shard != plan.shard) {
    throw InputError(fmt::format("{}: holds {}, not {}; each shard needs a folder of its own. {}",
                                 folder_.name(), describe(plan_->shard), describe(plan.shard),
                                 advice));
  }
  // Points that differ only in their method share their streams, so the sums may be another's.
  std::map<Hash, bool> is_used;
  std::set<Hash> questions;
  for (const PlannedPoint& item : plan.points) questions.insert(item.question);
  for (const PlannedPoint& item : plan_->points)
    is_used[item.streams] |= questions.contains(item.question);
  const auto is_begun = [&](const PlannedPoint& item) {
    return cache_.has_sums(item.streams) &&
           (cache_.is_settled(item.estimate) || !is_used.at(item.streams));
  };
  if (const auto lost = finished ? plan_->lost_in(plan) : plan_->dropped_in(plan, is_begun))
    throw InputError(
        fmt::format("{}: holds a different experiment: {}. {}", folder_.name(), *lost, advice));
}

void Store::begin(const Plan& plan) {
  const bool same = plan_ && encode(*plan_) == encode(plan);
  const bool pruned = cache_.prune(plan_ ? *plan_ : plan, plan);
  if (is_damaged())
    fs::copy_file(path_, path_.string() + ".damaged", fs::copy_options::overwrite_existing);
  plan_ = plan;
  if (!same || pruned || is_damaged() || damage_.torn || needs_compaction()) rewrite();
  damage_ = {};
}

void Store::count(const Entry& entry, std::size_t bytes) {
  bytes_ += static_cast<double>(bytes);
  const auto* partial = std::get_if<PartialSum>(&entry);
  if (partial == nullptr) return;
  sum_bytes_ += static_cast<double>(bytes);
  ++(partial->sum ? sums_ : withdrawals_);
}

std::string Store::line_of(const Entry& entry) {
  const std::string json = std::visit([](const auto& held) { return encode(held); }, entry);
  count(entry, json.size());
  return journal_line(std::holds_alternative<PartialSum>(entry) ? "sum" : "finding", json);
}

void Store::append(const std::vector<Entry>& changes) {
  std::string lines;
  for (const Entry& entry : changes) lines += line_of(entry);
  folder_.require_in_place();
  if (!lines.empty()) append_to_journal(path_, lines);
}

bool Store::needs_compaction() const {
  constexpr double negligible = 1 << 20;
  return withdrawals_ > 0 && sum_bytes_ * withdrawals_ / (sums_ + 1) > bytes_ / 2 + negligible;
}

void Store::rewrite() {
  folder_.require_in_place();
  bytes_ = sum_bytes_ = sums_ = withdrawals_ = 0;
  cache_.take_changes();
  write_journal(path_, [&](std::ostream& out) {
    out << journal_line("agenda", encode(*plan_));
    cache_.for_each([&](const Entry& entry) { out << line_of(entry); });
  });
}

void Store::end(const Ending& ending) {
  append(cache_.take_changes());
  append_to_journal(path_,
                    journal_line("ending", encode(std::pair(ending.machine, ending.finished))));
  ending_ = ending;
}

std::vector<KeyedResult> read_fitted_guides(const fs::path& folder, const Plan& plan) {
  std::set<Hash> wanted;
  for (const PlannedPoint& item : plan.points) wanted.insert(item.sampling_plan());
  std::vector<KeyedResult> guides;
  // No lock is needed: a journal only grows or is replaced whole, and a torn line is passed over.
  const fs::path journal = journal_file(folder, plan.mode);
  if (std::error_code error; exists(journal, error)) {
    read_journal(journal, [&](std::string_view kind, std::string_view json) {
      if (kind != "finding") return;
      auto found = decode<KeyedResult>(json);
      const auto* settled = std::get_if<simulate::Plan>(&found.result);
      if (settled != nullptr && settled->fitted && wanted.contains(found.key))
        guides.push_back(std::move(found));
    });
  }
  if (guides.empty()) {
    throw InputError(
        fmt::format("--guides-from: {} holds no fitted guide of this experiment. Give the folder "
                    "of a run with the "
                    "same config and flags once it has fitted one, or leave this out.",
                    printable(folder.string())));
  }
  return guides;
}

}  // namespace sojourn::runner
