// The only code that uses MPI. It is a plug-in, so the program pays for MPI only under a launcher.

#include "runner/link.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <vector>

namespace sojourn::runner {
namespace {

constexpr std::size_t part_bytes = std::size_t{1} << 16U;

/// MPI's default handler ends the whole job on any error, so no result needs checking.
class MpiLink final : public Link {
 public:
  MpiLink() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours_);
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    std::vector<cpu_set_t> all(static_cast<std::size_t>(neighbours_));
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
    MPI_Comm_free(&machine);
    for (cpu_set_t& other : all) {
      CPU_AND(&other, &other, &own);
      rivals_ += CPU_COUNT(&other) > 0 ? 1 : 0;
    }
  }
  ~MpiLink() override { MPI_Finalize(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return ranks_; }
  [[nodiscard]] int rivals() const override { return std::max(1, rivals_); }
  [[nodiscard]] int neighbours() const override { return neighbours_; }

  void send(int receiver, const std::string& text) override {
    // MPI counts bytes in an int, so a long message goes in parts, of which the last is not full.
    for (std::size_t first = 0; first <= text.size(); first += part_bytes) {
      MPI_Send(text.data() + first, static_cast<int>(std::min(part_bytes, text.size() - first)),
               MPI_BYTE, receiver, 0, MPI_COMM_WORLD);
    }
  }

  std::optional<Message> receive() override {
    int arrived = 0;
    MPI_Status status{};
    // Open MPI's first probe only moves what has come in to where the second finds it.
    for (int probe = 0; probe < 2 && arrived == 0; ++probe)
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) return std::nullopt;
    for (Message message{status.MPI_SOURCE, ""};;
         MPI_Probe(message.sender, 0, MPI_COMM_WORLD, &status)) {
      int size = 0;
      MPI_Get_count(&status, MPI_BYTE, &size);
      message.text.append(static_cast<std::size_t>(size), '\0');
      MPI_Recv(message.text.data() + message.text.size() - size, size, MPI_BYTE, message.sender, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (static_cast<std::size_t>(size) < part_bytes) return message;
    }
  }

 private:
  int rank_ = 0;
  int ranks_ = 1;
  int neighbours_ = 1;
  int rivals_ = 0;
};

}  // namespace
}  // namespace sojourn::runner

/// Null if this MPI cannot be used from threads.
extern "C" sojourn::runner::Link* sojourn_make_mpi_link() {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  return provided < MPI_THREAD_SERIALIZED ? nullptr : new sojourn::runner::MpiLink;
}
