#include "cli/launcher.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/text.hpp"
#include "sojourn/core/error.hpp"

// No other thread uses the environment or the loader at this point.
// NOLINTBEGIN(concurrency-mt-unsafe)
namespace sojourn::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string read_about(pid_t process, std::string_view name) {
  std::ifstream file(fmt::format("/proc/{}/{}", process, name), std::ios::binary);
  std::string text;
  for (std::string line; std::getline(file, line);) text.append(line) += '\n';
  return text;
}

/// Whether the rank that this variable speaks of is an MPI program that has started this process.
bool is_inherited(const char* name) {
  for (pid_t process = getppid(); process > 1;) {
    if (read_about(process, "environ").find(fmt::format("{}={}", name, variable(name))) ==
        std::string::npos)
      return false;
    if (read_about(process, "maps").find("/libmpi") != std::string::npos) return true;
    const std::string status = read_about(process, "status");
    const std::size_t parent = status.find("PPid:");
    process = parent == std::string::npos ? 0 : std::atoi(status.c_str() + parent + 5);
  }
  return false;
}

enum class Ranks { one, several, unknown };

/// Open MPI's mpirun sets the first variable; MPICH, Intel MPI and `srun --mpi=pmi2` the second;
/// Hydra may give only a port; and `srun --mpi=pmix` gives a rank, with a server to ask.
Ranks expected_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (!variable(name).empty())
      return variable(name) == "1" || is_inherited(name) ? Ranks::one : Ranks::several;
  }
  if (!variable("PMI_PORT").empty()) return is_inherited("PMI_PORT") ? Ranks::one : Ranks::several;
  const auto is_set = [](const char* name) { return !variable(name).empty(); };
  const bool has_server =
      std::ranges::any_of(std::array{"PMIX_SERVER_URI", "PMIX_SERVER_URI2", "PMIX_SERVER_URI21",
                                     "PMIX_SERVER_URI3", "PMIX_SERVER_URI4", "PMIX_SERVER_URI41"},
                          is_set);
  if (!is_set("PMIX_RANK") || !has_server || variable("SLURM_STEP_NUM_TASKS") == "1" ||
      is_inherited("PMIX_RANK"))
    return Ranks::one;
  return is_set("SLURM_STEP_NUM_TASKS") ? Ranks::several : Ranks::unknown;
}

std::filesystem::path find_plugin() {
  const auto home = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const auto& folder :
       {home, home / SOJOURN_PLUGIN_FOLDER, std::filesystem::path(SOJOURN_PLUGIN_INSTALLED)}) {
    if (exists(folder / "sojourn-mpi.so")) return folder / "sojourn-mpi.so";
  }
  throw Error(
      "an MPI launcher started several ranks, but this Sojourn was built without MPI. Install "
      "MPI's development files and build again, or give each task a --shard and --no-mpi.");
}

}  // namespace

std::unique_ptr<runner::Link> join_launcher() {
  const Ranks expected = expected_ranks();
  if (expected == Ranks::one) return nullptr;
  // On one machine, Open MPI need not spend a second on probing for fast networks.
  if (const std::string_view here = variable("OMPI_COMM_WORLD_LOCAL_SIZE");
      !here.empty() && here == variable("OMPI_COMM_WORLD_SIZE"))
    setenv("OMPI_MCA_pml", "ob1", 0);
  // MPI loads plug-ins of its own, which must see its symbols.
  void* plugin = dlopen(find_plugin().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* maker = plugin != nullptr ? dlsym(plugin, runner::link_maker_name) : nullptr;
  if (maker == nullptr) throw Error("MPI cannot be loaded: " + printable(dlerror()));
  std::unique_ptr<runner::Link> link(reinterpret_cast<runner::LinkMaker>(maker)());
  if (!link) throw Error("this MPI does not allow calls from threads (MPI_THREAD_SERIALIZED)");
  if (link->ranks() == 1 && expected == Ranks::several) {
    throw InputError(
        "the environment speaks of an MPI launcher, but this process is alone. Use the launcher of "
        "the MPI that Sojourn was built with, or, for separate tasks, give each --no-mpi");
  }
  return link;
}

}  // namespace sojourn::cli
// NOLINTEND(concurrency-mt-unsafe)
