#pragma once

#include "store/folder.hpp"
#include "store/journal.hpp"
#include "study/work/ledger.hpp"

namespace sojourn::store {

/// How the last process in a folder ended, if it was not killed.
struct Ending {
  study::MachineFacts machine{};
  /// Whether all the work of its agenda, or of its shard, is done.
  bool finished = false;
};

/// An experiment's agenda and ledger, and the journal that keeps them.
class Store {
 public:
  /// Reads whatever is whole, says what is not, and writes nothing.
  Store(const Folder& folder, study::Purpose purpose);

  [[nodiscard]] const std::optional<study::Agenda>& agenda() const { return agenda_; }
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }
  [[nodiscard]] bool is_damaged() const { return damage_.lines > 0; }
  study::Ledger& ledger() { return ledger_; }

  /// Throws InputError, saying why, unless the agenda is the stored one or extends it.
  void require_extension(const study::Agenda& agenda) const;
  /// Makes this the agenda, and the journal fit to be added to.
  void begin(const study::Agenda& agenda);

  /// Stores what Ledger::take_changes() gave. It does not touch the ledger.
  void append(const std::vector<study::Entry>& changes);
  /// Whether the journal is mostly sums that are part of larger ones by now.
  [[nodiscard]] bool is_cluttered() const;
  /// Writes the journal afresh from the ledger.
  void rewrite();
  void end(const Ending& ending);

 private:
  std::string line_of(const study::Entry& entry);
  void count(const study::Entry& entry, std::size_t bytes);

  const Folder& folder_;
  std::filesystem::path path_;
  std::optional<study::Agenda> agenda_;
  std::optional<Ending> ending_;
  study::Ledger ledger_;
  Damage damage_;
  double bytes_ = 0;
  double sum_bytes_ = 0;
  double sums_ = 0;
  double withdrawals_ = 0;
};

}  // namespace sojourn::store
