// The program's commands, as functions. docs/commands.md describes each, and its flags.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <variant>

#include "sojourn/commands/result.hpp"
#include "sojourn/io/config.hpp"
#include "sojourn/simulate/sample.hpp"

namespace sojourn::command {

/// Where all goes that is not the result.
struct Output {
  /// For files. Only run, validate and merge need one.
  std::optional<std::filesystem::path> folder{};
  /// For exact and lifetime: also write the maps as GeoTIFF.
  bool rasters = false;
  Notify notify{};
  /// Gets a result that was found but whose files could not be written, before that is thrown.
  std::function<void(const Result&)> rescue{};
};

struct ExactFlags {
  bool curve = false;
  bool rational = false;
  bool law = false;
};

struct SimulateFlags {
  bool curve = false;
  bool law = false;
};

struct LifetimeFlags {
  bool rational = false;
  /// Such as "mean,exits".
  std::optional<std::string> only{};
  /// Whether to find the tables by place even without a folder.
  bool tables = false;
};

struct RunFlags {
  /// Such as "2/8".
  std::optional<std::string> shard{};
  bool fresh = false;
  /// For `run`: another shard's folder, whose fitted guides are not fitted again.
  std::optional<std::filesystem::path> guides_from{};
};

struct LifetimesInFile {
  std::filesystem::path path{};
  std::optional<std::string> column{};
  std::optional<std::string> counts{};
  /// The column that tells deaths from survivors, or "none".
  std::optional<std::string> status{};
};

/// Each row is a step, and how many walkers are alive after it.
struct SurvivorsInFile {
  std::filesystem::path path{};
  /// Those of the steps and of the survivors.
  std::optional<std::string> column{};
  std::optional<std::string> counts{};
};

/// Each row is a replication.
struct EstimatesInFile {
  std::filesystem::path path{};
  /// That of the estimates.
  std::optional<std::string> column{};
};

struct LifetimesInMemory {
  /// Whole numbers. One above the horizon, such as infinity, is a survivor.
  std::span<const double> lifetimes{};
  /// How many walkers have each; empty means one.
  std::span<const double> counts{};
};

Result show(const Config& config, const Output& output = {}, const Execution& execution = {});
Result exact(const Config& config, const ExactFlags& flags = {}, const Output& output = {},
             const Execution& execution = {});
Result simulate(const Config& config, const SimulateFlags& flags = {}, const Output& output = {},
                const Execution& execution = {});
Result lifetime(const Config& config, const LifetimeFlags& flags = {}, const Output& output = {},
                const Execution& execution = {});
Result audit(const Config& config, const std::variant<LifetimesInFile, LifetimesInMemory>& data,
             const Output& output = {}, const Execution& execution = {});
Result audit(const Config& config, const SurvivorsInFile& data, const Output& output = {},
             const Execution& execution = {});
Result audit(const Config& config, const EstimatesInFile& data, const Output& output = {},
             const Execution& execution = {});

/// sample_walkers(), with the config's horizon, `walkers` (here 1,000 by default) and `seed`.
WalkerSample sample(const Config& config, std::uint64_t paths = 0, const Output& output = {},
                    const Execution& execution = {});

// After a stop request, these two store their work, write a partial report and throw Cancelled.
Result run(const Config& config, const RunFlags& flags, const Output& output,
           const Execution& execution = {});
Result validate(const Config& config, const RunFlags& flags, const Output& output,
                const Execution& execution = {});

/// Of the flags, it follows `fresh`.
Result merge(const std::vector<std::filesystem::path>& shards, const RunFlags& flags,
             const Output& output, const Execution& execution = {});
/// For the run in the output's folder, for its validation, or for both in that order.
std::vector<Result> report(const Output& output, const Execution& execution = {});

/// A size such as "500M" or "4G", as --memory-limit takes it.
std::uint64_t parse_bytes(const std::string& typed);

}  // namespace sojourn::command
