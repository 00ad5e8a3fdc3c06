// How a method gets its sums, and the default way: on the threads of this process.
#pragma once

#include <functional>

#include "core/progress.hpp"
#include "core/thread_pool.hpp"
#include "simulate/batches/reduction.hpp"

namespace sojourn::simulate {

/// Draws the pieces of one series. It serves many threads at once.
struct Sampler {
  /// It counts its progress in values.
  std::function<Sum(const Span&, Progress&)> draw;
  /// A guess at the time for one value, on the high side. It only sizes the first chunks.
  double nanoseconds = 1e9;
};

/// Adds up what `draw_piece` gives for each piece of a span, by halves.
Sum sum_by_halves(const Span& span, const std::function<Sum(const Span&)>& draw_piece);

/// Takes a thread's finished sums and returns its next spans; none once all are taken.
using Exchange = std::function<std::vector<Span>(std::vector<SpanSum> drawn, ChunkSize chunk)>;

/// Every thread draws until the exchange has no more, returning its sums a few times a second.
void draw_all(const ThreadPool& pool, const BatchRequest& request, const Sampler& sampler,
              Progress& progress, const Exchange& exchange);

/// Gets a request's sums, from the sampler or from a cache, and counts the values as progress.
using Fill = std::function<BatchResult(const BatchRequest&, const Sampler&, Progress&)>;

/// Where a method sends its requests: to local threads, to the runner's scheduler, or to a cache.
struct Executor {
  Execution execution;
  Fill fill;
  /// How many threads it has in all. No result depends on it.
  unsigned threads = 1;
};

/// Draws every request on this process's threads, and keeps nothing.
Executor local_executor(const Execution& execution);

}  // namespace sojourn::simulate
