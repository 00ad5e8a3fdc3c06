#include <atomic>
#include <cmath>
#include <set>

#include "core/curve_grid.hpp"
#include "core/id_array.hpp"
#include "core/rational_math.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {

TEST_CASE("a decimal means what was typed") {
  CHECK(Rational::parse("0.1").to_string() == "1/10");
  CHECK(Rational(0.1) == Rational(1, 10));
  CHECK(Rational::parse("1_000.5e-1").to_string() == "2001/20");
  CHECK(Rational::parse(" -2 / 6 ").to_string() == "-1/3");
  CHECK(Rational::parse("010") == Rational(10));
  CHECK(Rational::parse("1e-400") > Rational());
  for (const char* text : {"", ".", "1/0", "1e", "1__0", "_1", "0x10", "1/2/3", "nan", "1e99999"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(Rational::parse(text), InputError);
  }
}

TEST_CASE("probabilities print and compare at any magnitude") {
  const Probability tiny = to_ext_float(Rational::parse("9.5155e-374")).probability();
  CHECK(tiny.to_string(5) == "9.5155e-374");
  CHECK_FALSE(tiny.fits_double());
  CHECK(std::abs(tiny.log10() - (std::log10(9.5155) - 374)) < 1e-12);
  CHECK(Probability() < tiny);
  CHECK(tiny < Probability(1e-300));
  CHECK(Probability(1, -4).to_string() == "0.0625");
  CHECK(Probability(1, -1'000'000'000).to_string(4) == "2.168e-301029996");
  CHECK(Probability(1, -1022).fits_double());
  CHECK_FALSE(Probability(1, -1023).fits_double());
  CHECK_THROWS_AS(Probability(-1), InputError);
}

TEST_CASE("wide arithmetic rounds as doubles do") {
  for (const double left : {0.0, 0.1, 1.0, 3.0, 1e-20, 7e100}) {
    for (const double right : {0.3, 1.0, 1e-17, 5e30}) {
      CHECK((ExtFloat(left) + ExtFloat(right)).to_double() == left + right);
      CHECK((ExtFloat(left) * ExtFloat(right)).to_double() == left * right);
      CHECK((ExtFloat(left) / ExtFloat(right)).to_double() == left / right);
      CHECK((ExtFloat(left) < ExtFloat(right)) == (left < right));
    }
  }
}

TEST_CASE("a thinned curve rises from 0 to the horizon") {
  for (const std::uint64_t horizon : {0U, 1U, 256U, 257U, 513U, 100'000U, 1'000'000'000U}) {
    const CurveGrid grid(CurveDetail::thinned, horizon);
    CHECK(grid.size() <= 3100);
    CHECK(grid.step(grid.size() - 1) == horizon);
    for (std::uint64_t i = 1; i < grid.size(); ++i) {
      REQUIRE(grid.index_from(grid.step(i)) == i);
      REQUIRE(grid.index_from(grid.step(i - 1) + 1) == i);
    }
  }
}

TEST_CASE("ids keep their values as they widen") {
  IdArray ids;
  const std::vector<std::uint32_t> values{7, 255, 256, 65'535, 65'536, 3};
  for (const std::uint32_t value : values) ids.push_back(value);
  for (std::size_t i = 0; i < values.size(); ++i) CHECK(ids[i] == values[i]);
}

TEST_CASE("cgroup limits are the tightest on the way to the root") {
  const Folder mount;
  mount.write("jobs/cpu.max", "150000 100000\n");
  mount.write("jobs/memory.max", "max\n");
  mount.write("jobs/mine/cpu.max", "max 100000\n");
  mount.write("jobs/mine/memory.max", "2000\n");
  const CgroupLimits unified = read_cgroup_limits("0::/jobs/mine\n", mount.path());
  CHECK(unified.cores == 1.5);
  CHECK(unified.bytes == 2000);

  mount.write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  mount.write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  mount.write("memory/memory.limit_in_bytes", "5000\n");
  const CgroupLimits old = read_cgroup_limits("4:memory:/gone\n2:cpu,cpuacct:/\n", mount.path());
  CHECK_FALSE(old.cores);
  CHECK(old.bytes == 5000);

  mount.write("pod:cri:7/memory.high", "700\n");
  CHECK(read_cgroup_limits("0::/pod:cri:7\n", mount.path()).bytes == 700);
  mount.write("cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  CHECK(read_cgroup_limits("2:cpuacct,cpu:/\n", mount.path()).cores == 3);
}

TEST_CASE("a team covers its range once and passes errors on") {
  const ThreadPool pool({.threads = 7});
  std::atomic<std::uint64_t> sum = 0;
  pool.for_each(10'000, [&](std::uint64_t begin, std::uint64_t end, unsigned thread) {
    for (; begin < end && thread < 7; ++begin) sum += begin;
  });
  CHECK(sum == 49'995'000);
  CHECK_THROWS_AS(pool.for_each(100, [](auto, auto, auto) { throw Cancelled(); }), Cancelled);
}

TEST_CASE("messages show a user's text safely") {
  CHECK(printable("a\x1b[2Jé\xff") == "a\\x1b[2Jé\\xff");
  CHECK(quote(std::string(100, 'x')).size() < 70);
  CHECK(with_commas(1'234'567) == "1,234,567");
  const std::vector<std::string> known{"steps", "start"};
  CHECK(suggest("Stpes", known) == "Did you mean \"steps\"? Allowed: steps, start");
  CHECK(suggest("--const", std::vector<std::string>{"--out"}) == "Allowed: --out");
  CHECK(suggest("banana", known) == "Allowed: steps, start");
}

}  // namespace sojourn::test
