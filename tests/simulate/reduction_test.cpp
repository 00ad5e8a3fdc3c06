#include "simulate/batches/reduction.hpp"

#include <algorithm>
#include <random>

#include "simulate/batches/executor.hpp"
#include "support/catch.hpp"

namespace sojourn::test {
namespace {

using namespace simulate;

const Series series{Series::Kind::importance};

/// Values of many magnitudes, so that any change in the order of addition shows.
Sum draw(const Span& span) {
  return sum_by_halves(span, [](const Span& piece) {
    Sample sample;
    std::mt19937_64 random(piece.first);
    while (sample.survival.count() < piece.values(series))
      sample.survival.add(ExtFloat(static_cast<double>(random() >> 11U) * 0x1p-53,
                                   -static_cast<std::int64_t>(piece.first % 7)));
    return sample;
  });
}

BatchRequest order_of(std::uint64_t values) {
  BatchRequest order{series, BatchRequest::Role::whole, {0, 3}};
  order.end_after(values);
  return order;
}

}  // namespace

TEST_CASE("an order has the same sums however its parts come in") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const std::uint64_t values = 100 + random() % 5000;
    Reduction plain(order_of(values));
    for (const Span& span : order_of(values).spans()) plain.add({span, draw(span)});

    // Attempts at other sizes, and at this one, each lose some of what they take.
    std::map<Span, Sum> cache;
    const auto keep = [&](const Span& span, const Sum* sum, bool) {
      sum != nullptr ? void(cache.emplace(span, *sum)) : void(cache.erase(span));
    };
    BatchResult result;
    for (int attempt = 0; attempt < 6; ++attempt) {
      const bool last = attempt == 5;
      Reduction reduction(order_of(attempt % 2 == 1 ? values : 100 + random() % 5000), keep);
      reduction.adopt(cache);
      std::vector<Span> spans;
      while (reduction.values_untaken() > 0)
        std::ranges::copy(reduction.take({1, 1 + random() % 500}, 3), back_inserter(spans));
      std::ranges::shuffle(spans, random);
      for (const Span& span : spans) {
        if (last || random() % 3 == 0) reduction.add({span, draw(span)});
      }
      CHECK((reduction.values_missing() == 0 || !last));
      result = reduction.finish();
    }
    REQUIRE(result.complete);
    REQUIRE(result.sums.size() == 2);
    const stats::Moments found = std::get<Sample>(result.sums[1]).survival;
    const stats::Moments wanted = std::get<Sample>(plain.finish().sums[1]).survival;
    CHECK(found.count() == values - 96);
    CHECK((stats::Moments::fields(found) == stats::Moments::fields(wanted)));
  }
}

}  // namespace sojourn::test
