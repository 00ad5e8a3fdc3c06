#pragma once

#include "output/folder.hpp"
#include "runner/cache.hpp"
#include "runner/store/journal.hpp"
#include "runner/store/paths.hpp"

namespace sojourn::runner {

using output::Folder;

/// How the last process in a folder ended, if it was not killed.
struct Ending {
  records::MachineFacts machine{};
  /// Whether all the work of its plan, or of its shard, is done.
  bool finished = false;
};

/// An experiment's plan and cache, and the journal that keeps them.
class Store {
 public:
  /// Reads whatever is whole, says what is not, and writes nothing. A fresh one reads nothing
  /// either.
  Store(const Folder& folder, Mode mode, bool fresh = false);

  [[nodiscard]] const std::optional<Plan>& plan() const { return plan_; }
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }
  [[nodiscard]] bool is_damaged() const { return damage_.lines > 0; }
  ResultCache& cache() { return cache_; }

  /// Throws InputError, saying why, unless the plan is the stored one or extends it.
  void require_extension(const Plan& plan) const;
  /// Makes this the plan, and the journal fit to be added to.
  void begin(const Plan& plan);

  /// Stores what ResultCache::take_changes() gave. It does not touch the cache.
  void append(const std::vector<Entry>& changes);
  /// Whether the journal is mostly sums that are part of larger ones by now.
  [[nodiscard]] bool needs_compaction() const;
  /// Writes the journal afresh from the cache.
  void rewrite();
  void end(const Ending& ending);

 private:
  std::string line_of(const Entry& entry);
  void count(const Entry& entry, std::size_t bytes);

  const Folder& folder_;
  std::filesystem::path path_;
  std::optional<Plan> plan_;
  std::optional<Ending> ending_;
  ResultCache cache_;
  Damage damage_;
  double bytes_ = 0;
  double sum_bytes_ = 0;
  double sums_ = 0;
  double withdrawals_ = 0;
};

/// The plan's fitted guides, as far as another folder holds them. A run may be at work there.
/// Throws InputError if it holds none.
std::vector<KeyedResult> read_fitted_guides(const std::filesystem::path& folder, const Plan& plan);

}  // namespace sojourn::runner
