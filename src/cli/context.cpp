#include "cli/context.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

#include <iostream>

#include "core/limits.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "output/rasters.hpp"
#include "report/numbers.hpp"
#include "runner/results.hpp"

namespace sojourn::cli {
namespace {

std::uint64_t read_bytes(const std::string& typed) {
  const std::string text = lower(trim(typed));
  const std::size_t end = std::min(text.find_first_of("kmgtb "), text.size());
  std::string_view unit = trim(std::string_view(text).substr(end));
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit.front()) + 1;
  if (power > 0) unit.remove_prefix(1);
  const input::Value number = input::parse_flag("--memory-limit", text.substr(0, end));
  const input::Field field(number, "");
  const bool valid =
      field.is(input::Value::Kind::number) && (unit.empty() || unit == "b" || unit == "ib");
  const double bytes = valid ? std::ldexp(field.real(), 10 * static_cast<int>(power)) : 0;
  if (bytes < 1) field.fail(fmt::format("{} is not a size such as 500M or 4G", quote(typed)));
  return static_cast<std::uint64_t>(std::min(bytes, 0x1p62));
}

}  // namespace

std::vector<Option> Context::options() {
  std::vector<std::string> kernels;
  for (const Kernel kernel : Kernel::available()) kernels.push_back(kernel.name());
  return {{"--json", "", "Print one JSON object"},
          {"--quiet", "", "No progress bar and no warnings"},
          {"--threads", "N", "Default: one for each core"},
          {"--kernel", "NAME", "auto (default), " + join(kernels, ", ")},
          {"--memory-limit", "4G", "Default: 3/4 of what the process may use"}};
}

Context::Context(const Arguments& arguments) : arguments_(arguments) {
  execution_.stop = arguments.interrupts.token();
  if (const auto typed = text("--threads")) {
    const input::Value value = input::parse_flag("--threads", *typed);
    execution_.threads = static_cast<unsigned>(input::Field(value, "").count(1, limits::threads));
  }
  if (const auto typed = text("--kernel")) {
    const input::Value value = input::parse_flag("--kernel", *typed);
    execution_.kernel = input::Field(value, "").blame([&] { return Kernel(*typed); });
  }
  if (const auto typed = text("--memory-limit")) execution_.memory_limit = read_bytes(*typed);
  if (!has("--quiet"))
    execution_.progress = [this, terminal = isatty(STDERR_FILENO) != 0](double share) {
      show_progress(share, terminal);
    };
}

void Context::show_progress(double share, bool on_terminal) {
  if (const auto seconds = forecast_.update(share); seconds && !quicker_.empty())
    warn(fmt::format("at this pace the work will take about {}. Quicker: {}.",
                     report::format_rough_duration(*seconds), quicker_));
  if (on_terminal) bar_.show(share);
}

std::optional<std::string> Context::text(std::string_view flag) const {
  const auto found = arguments_.options.find(flag);
  return found == arguments_.options.end() ? std::nullopt : std::optional(found->second);
}

input::Config& Context::config() {
  if (config_) return *config_;
  const std::vector<std::string>& files = arguments_.files;
  if (files.size() > 1) {
    throw InputError(fmt::format("expected one config file, but found {} and {}", quote(files[0]),
                                 quote(files[1])));
  }
  std::vector<input::Override> flags;
  for (const input::KeyInfo& key : input::keys()) {
    if (const auto typed = text(key.flag())) flags.push_back({&key, *typed});
  }
  for (const std::string& typed : arguments_.parameters) flags.push_back({&input::set_flag, typed});
  return config_.emplace(files.empty() ? input::ConfigText{} : input::load_config(files.front()),
                         flags, input::FileContext{memory_limit(execution_), notify()});
}

input::Config& Context::config_without_sweep() {
  if (config().has_sweep()) warn("[sweep] is ignored here; `sojourn run` follows it.");
  return config();
}

std::unique_ptr<output::Folder> Context::output_folder(const std::filesystem::path& other_input) {
  const auto path = text("--out");
  if (!path) return nullptr;
  auto folder =
      std::make_unique<output::Folder>(*path, output::Folder::Access::write_files, notify());
  std::vector<std::filesystem::path> inputs = config().inputs();
  inputs.push_back(other_input);
  folder->set_inputs(std::move(inputs));
  return folder;
}

bool Context::wants_rasters(const Walk& walk) const {
  if (!has("--rasters")) return false;
  if (!has("--out")) throw InputError("--rasters needs a folder to write to: --out DIR");
  output::require_plane(walk);
  return true;
}

void Context::print_after(const std::function<void()>& finish, const std::function<void()>& print) {
  std::exception_ptr failure;
  try {
    finish();
  } catch (...) {
    failure = std::current_exception();
  }
  bar_.clear();
  print();
  std::cout.flush();
  if (failure) std::rethrow_exception(failure);
}

std::filesystem::path Context::results_folder() const {
  if (arguments_.files.empty())
    throw InputError("this command needs a config file, such as experiments/knight.toml");
  const std::filesystem::path config = arguments_.files.front();
  return text("--out").value_or(std::filesystem::path("results") /
                                (config == "-" ? "stdin" : config.stem()));
}

void Context::warn(const std::string& remark) {
  if (has("--quiet") || !said_.insert(remark).second) return;
  bar_.clear();
  std::cerr << "sojourn: note: " << remark << '\n';
}

void Context::share_machine(const runner::Link& link) {
  if (execution_.threads == 0)
    execution_.threads =
        std::max(1U, thread_count(execution_) / static_cast<unsigned>(link.rivals()));
  if (execution_.memory_limit == 0)
    execution_.memory_limit =
        memory_limit(execution_) / static_cast<std::uint64_t>(link.neighbours());
}

records::MachineFacts Context::finish() {
  bar_.clear();
  return runner::machine_facts(execution_, started_);
}

}  // namespace sojourn::cli
