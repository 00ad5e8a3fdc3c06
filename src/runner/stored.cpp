#include "runner/stored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "core/files.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "output/file_set.hpp"
#include "output/json.hpp"
#include "report/run_report.hpp"
#include "runner/migration.hpp"
#include "runner/procedure.hpp"
#include "runner/run.hpp"
#include "runner/store/checkpoint_writer.hpp"

namespace sojourn::runner {
namespace {

namespace fs = std::filesystem;
using Access = Folder::Access;

std::vector<Mode> modes_in(const fs::path& folder) {
  std::vector<Mode> found;
  for (const Mode mode : {Mode::run, Mode::validate}) {
    if (std::error_code error; exists(journal_file(folder, mode), error)) found.push_back(mode);
  }
  return found;
}

[[noreturn]] void refuse_empty(const fs::path& folder) {
  std::error_code error;
  throw InputError(printable(folder.string()) +
                   (is_directory(folder, error)
                        ? ": holds no stored work; give a folder that run or validate wrote"
                        : ": there is no such folder"));
}

const Plan& plan_of(const Folder& folder, const Store& store) {
  if (store.plan()) return *store.plan();
  throw InputError(
      folder.name() +
      ": the store no longer says what its experiment is. Run the "
      "command that made it again, without --fresh; that uses all the work that is whole.");
}

/// Works out the estimates that are there only as sums. Those without a plan need the stored config
/// and maps.
void complete(const std::vector<fs::path>& folders, const Plan& plan, ResultCache& cache,
              const Execution& execution) {
  Procedure::of(plan.mode).estimate_from_sums(plan, cache, Procedure::Deadline::max());
  const auto lacks_plan = [&](const PlannedPoint& point) {
    return !point.transient && needs_migration(point, cache);
  };
  if (plan.mode != Mode::run || !plan.provenance.model.empty() ||
      std::ranges::none_of(plan.points, lacks_plan))
    return;
  const auto locate = [&](const std::string& typed) {
    for (const fs::path& folder : folders) {
      if (fs::path copy = input_copies(folder, plan.mode) / name_of_copy(typed); exists(copy))
        return copy;
    }
    return fs::path();
  };
  input::Config config(plan.provenance,
                       {.memory_limit = memory_limit(execution), .locate = locate});
  migrate(read_experiment(config), plan, cache, execution);
}

Results redraw_stored(const Folder& folder, Mode mode, const Execution& execution) {
  Store store(folder, mode);
  const Plan& plan = plan_of(folder, store);
  if (plan.shard.count > 1) {
    throw InputError(fmt::format("{}: holds only shard {}/{}; join the shards with `sojourn merge`",
                                 folder.name(), plan.shard.index, plan.shard.count));
  }
  Results results = Procedure::of(mode).assemble(plan, store.cache());
  if (is_partial(results)) {
    try {
      complete({folder.path()}, plan, store.cache(), execution);
    } catch (const InputError& error) {
      folder.note(std::string("Unfinished points are left out: ") + error.what());
    }
    results = Procedure::of(mode).assemble(plan, store.cache());
  }
  const auto& ending = store.ending();
  if (is_partial(results)) {
    const std::optional<output::ResultsHead> written =
        output::read_results_head(json_file(folder.path(), mode));
    if (written && !written->partial &&
        (written->provenance.digest == plan.provenance.digest ||
         written->provenance.digest.empty())) {
      throw InputError(
          folder.name() +
          ": some of its stored work is lost, so its finished results are left as they "
          "are. Run the command that made it again, without --fresh; that redoes only what is "
          "missing.");
    }
  }
  set_machine(results, ending ? ending->machine : records::MachineFacts{});
  write_results(folder, mode, results, execution);
  return results;
}

/// "2/5, 4/5, 5/5"
std::string list_missing(const std::map<std::uint64_t, fs::path>& present, std::uint64_t count) {
  constexpr std::size_t most = 30;
  std::vector<std::string> names;
  for (std::uint64_t index = 1; index <= count && names.size() < most; ++index) {
    if (!present.contains(index)) names.push_back(fmt::format("{}/{}", index, count));
  }
  const std::uint64_t more = count - present.size() - names.size();
  return join(names, ", ") + (more > 0 ? fmt::format(" and {} more", with_commas(more)) : "");
}

/// The shards of one experiment, as they are read one after another.
class ShardSet {
 public:
  ShardSet(Mode mode, Notify notify) : mode_(mode), notify_(std::move(notify)) {}

  void add(const fs::path& path) {
    if (modes_in(path).empty()) refuse_empty(path);
    const Folder folder(path, Access::read, notify_);
    if (!exists(journal_file(path, mode_))) refuse_mismatch(path, "is of the other command");
    Store store(folder, mode_);
    const Plan& found = plan_of(folder, store);
    if (!folders_.empty() && found.digest() != plan_.digest())
      refuse_mismatch(path, "is of a different experiment: the config, a map or the flags differ");
    if (!folders_.empty() && found.shard.count != plan_.shard.count) {
      refuse_mismatch(path, fmt::format("is one of {}, not of {}, so they would overlap",
                                        counted(found.shard.count, "shard"), plan_.shard.count));
    }
    const std::string name = fmt::format("shard {}/{}", found.shard.index, found.shard.count);
    if (const auto [other, is_new] = folders_.emplace(found.shard.index, path); !is_new) {
      throw InputError(fmt::format("{} and {} overlap: both hold {}",
                                   printable(other->second.string()), folder.name(), name));
    }
    if (store.is_damaged() || !store.ending() || !store.ending()->finished)
      unfinished_.push_back(fmt::format("{} in {}", name, folder.name()));
    if (store.ending()) seconds_ += store.ending()->machine.seconds;
    // Titles and comments may differ, and the order of the folders must not show.
    if (found.shard.index == folders_.begin()->first) plan_ = found;
    cache_.absorb(store.cache());
  }

  void require_all() const {
    std::vector<std::string> faults;
    if (folders_.size() < plan_.shard.count)
      faults.push_back(fmt::format(
          "{} missing: {}", plan_.shard.count - folders_.size() == 1 ? "a shard is" : "shards are",
          list_missing(folders_, plan_.shard.count)));
    if (!unfinished_.empty())
      faults.push_back("unfinished or damaged: " + abridge(join(unfinished_, ", "), 1000));
    if (!faults.empty())
      throw InputError(join(faults, "; ") +
                       ". Run the command for each, without --fresh, then merge again.");
  }

  [[nodiscard]] const fs::path& first_folder() const { return folders_.begin()->second; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] double seconds() const { return seconds_; }
  ResultCache& cache() { return cache_; }

 private:
  [[noreturn]] void refuse_mismatch(const fs::path& path, std::string_view how) const {
    throw InputError(fmt::format("{} does not match {}: it {}", printable(path.string()),
                                 printable(first_folder().string()), how));
  }

  Mode mode_;
  Notify notify_;
  std::map<std::uint64_t, fs::path> folders_;
  std::vector<std::string> unfinished_;
  Plan plan_;
  ResultCache cache_;
  double seconds_ = 0;
};

}  // namespace

std::vector<Results> redraw(const fs::path& path, const Notify& notify,
                            const Execution& execution) {
  const std::vector<Mode> modes = modes_in(path);
  std::vector<Results> products;
  if (std::error_code error;
      std::ranges::count(modes, Mode::run) == 0 && exists(json_file(path, Mode::run), error)) {
    records::RunRecord run = output::read_results(json_file(path, Mode::run));
    const auto write = [&](const fs::path& drafts) {
      report::run_report(run).write(report_file(drafts, Mode::run));
    };
    output::write_file_set(Folder(path, Access::write_files, notify), "run", write,
                           output::Earlier::keep);
    products.emplace_back(std::move(run));
  }
  if (modes.empty() && products.empty()) refuse_empty(path);
  for (const Mode mode : modes)
    products.push_back(redraw_stored(Folder(path, Access::write_store, notify), mode, execution));
  return products;
}

Results merge(const MergeRequest& request, const Execution& execution) {
  const std::vector<Mode> modes = modes_in(request.shards.front());
  const Mode mode = modes.empty() ? Mode::run : modes.front();
  ShardSet shards(mode, request.notify);
  for (const fs::path& shard : request.shards) {
    if (std::error_code error; equivalent(shard, request.folder, error))
      throw InputError(printable(shard.string()) +
                       ": is one of the shards; --out needs a folder of its own");
    check_stop(execution);
    shards.add(shard);
  }
  shards.require_all();

  Plan plan = shards.plan();
  plan.shard = {};
  Results results = Procedure::of(mode).assemble(plan, shards.cache());
  if (is_partial(results)) {
    complete(request.shards, plan, shards.cache(), execution);
    results = Procedure::of(mode).assemble(plan, shards.cache());
  }
  if (is_partial(results)) {
    throw InputError(
        "the shards do not hold all the work, as if a store were cut short. Run each "
        "shard's command again without --fresh, which redoes only what is missing, then merge "
        "again.");
  }

  InputFiles inputs;
  for (const fs::path& shard : request.shards) {
    std::error_code error;
    for (const fs::path& copy : fs::directory_iterator(input_copies(shard, mode), error))
      inputs.emplace(copy.filename(), copy);
  }
  const Folder folder(request.folder, Access::write_store, request.notify);
  Store store(folder, mode, request.fresh);
  FileChanges changes(earlier_store(folder.path(), mode));
  adopt_plan(folder, store, plan, inputs, request.fresh, changes);
  records::MachineFacts machine = machine_facts(execution, std::chrono::steady_clock::now());
  machine.seconds = shards.seconds();
  machine.walkers_drawn = 0;
  set_machine(results, machine);
  explain_write_failure([&] {
    store.cache().absorb(shards.cache());
    store.rewrite();
    store.end({machine, true});
    write_results(folder, mode, results, execution);
  });
  changes.keep();
  return results;
}

}  // namespace sojourn::runner
