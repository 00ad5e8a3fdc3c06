#include "store/scribe.hpp"

#include <algorithm>

#include "core/waiting.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::store {
namespace {

void keep_storing(Store& store, study::Coordinator& coordinator, const std::stop_token& stop) {
  using namespace std::chrono_literals;
  for (auto pause = 20ms; rest(pause, stop); pause = std::min(pause * 3 / 2, 1000ms)) {
    std::vector<study::Entry> changes;
    coordinator.with_ledger([&](study::Ledger& ledger) {
      if (store.is_cluttered()) store.rewrite();
      changes = ledger.take_changes();
    });
    store.append(changes);
  }
}

}  // namespace

Scribe::Scribe(Store& store, study::Coordinator& coordinator)
    : thread_([&](const std::stop_token& stop) {
        try {
          explain_write_failure([&] { keep_storing(store, coordinator, stop); });
        } catch (...) {
          coordinator.halt(std::current_exception());
        }
      }) {}

void explain_write_failure(const std::function<void()>& write) {
  try {
    write();
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw Error(
        std::string(error.what()) +
        ". The work stored before is whole; once that is mended, the same command resumes.");
  }
}

}  // namespace sojourn::store
