#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace sojourn {

/// Pauses between polls: short at first, and up to a millisecond as the wait goes on.
class Backoff {
 public:
  void pause() {
    using namespace std::chrono_literals;
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - began_;
    std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 8, 1us, 1ms));
  }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

/// Sleeps, unless or until a stop is requested. Returns whether there was none.
inline bool rest(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex unused;
  std::unique_lock lock(unused);
  return !std::condition_variable_any().wait_for(lock, stop, time,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace sojourn
