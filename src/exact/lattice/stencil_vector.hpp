#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/progress.hpp"
#include "core/table.hpp"
#include "core/thread_pool.hpp"
#include "exact/lattice/coefficients.hpp"
#include "exact/lattice/stencil.hpp"
#include "exact/lattice/strips.hpp"
#include "exact/lattice/tiling.hpp"
#include "exact/state_vector.hpp"

namespace sojourn::exact {

/// What every kind of arithmetic shares in solving one walk.
struct StencilContext {
  const Window& window;
  const CellClasses& classes;
  const ThreadPool& pool;
};

/// The dynamic program of Coefficients, on two tables and for any non-negative Number.
template <typename Number>
class StencilVector final : public StateVector<Number> {
 public:
  /// Each start cell gets `mass`.
  StencilVector(const StencilContext& context, Coefficients<Number> coefficients,
                const Number& mass, RowKernels<Number> kernels = {})
      : window_(context.window),
        classes_(context.classes),
        pool_(context.pool),
        coefficients_(std::move(coefficients)),
        kernels_(kernels),
        stencil_(window_, coefficients_.weights),
        tiling_(window_, pool_),
        now_(static_cast<std::size_t>(window_.table_size())),
        next_(now_.size()),
        active_(window_.active(0)),
        deep_(window_.places()) {
    for (const auto& group : stencil_.groups) {
      for (const auto& [delta, weight] : group.sources) {
        distances_.push_back(window_.distance(delta));
        for (std::size_t axis = 0; axis < window_.inner(); ++axis)
          deep_[axis] =
              deep_[axis].within(window_.places()[axis].grown({delta[axis], delta[axis]}));
      }
    }
    list_gains();
    for (Table<Number>* table : {&now_, &next_})
      prefault(std::as_writable_bytes(std::span(*table)), pool_);
    start_cells_ = start(mass);
    unit_ = mass * Number(static_cast<double>(start_cells_));
  }

  StencilVector(const StencilVector&) = delete;
  StencilVector& operator=(const StencilVector&) = delete;

  void advance(std::uint64_t steps, Progress& progress) override {
    const std::uint64_t end = steps_ + steps;
    const std::uint64_t horizon = window_.rules().steps();
    while (steps_ < end) {
      std::uint64_t depth = std::min(end - steps_, steps > 1 ? tiling_.depth_after(steps_) : 1);
      if (window_.is_backward() && steps_ + depth == horizon && depth > 1) --depth;
      if (window_.is_backward() && steps_ + 1 == horizon) {
        // This is the walker's first step, and nothing kills before it.
        for (auto& one : coefficients_.classes) one.gain = Number(1) / one.share;
        coefficients_.spares.clear();
        list_gains();
      }
      active_ = window_.active(steps_ + depth);
      depth == 1 ? take_step(progress) : take_steps(depth, progress);
      steps_ += depth;
      if (depth % 2 == 1) std::swap(now_, next_);
    }
  }

  [[nodiscard]] std::uint64_t start_cells() const { return start_cells_; }
  [[nodiscard]] Number unit() const override { return unit_; }

  [[nodiscard]] Number total() const override {
    const bool shared = window_.rules().redraws() && !classes_.all_plain();
    return accumulate<Number>([&](const Strip& strip) {
      if (!shared) return kernels_.sum(std::span(now_).subspan(strip.offset, strip.length));
      Number sum{};
      for (std::size_t i = strip.offset; i < strip.offset + strip.length; ++i) {
        sum += now_[i] * of_class(i).share;
      }
      return sum;
    });
  }

  std::uint64_t rewrite(const std::function<std::uint64_t(std::span<Number>)>& change) override {
    return accumulate<std::uint64_t>([&](const Strip& strip) {
      const std::uint64_t count = change(std::span(now_).subspan(strip.offset, strip.length));
      mirror(now_, strip);
      return count;
    });
  }

  [[nodiscard]] Number at(std::size_t offset) const override {
    return window_.is_backward() ? now_[offset] : now_[offset] * of_class(offset).share;
  }

 private:
  /// Puts `mass` on each start cell, and returns how many there are. A backward pass has as its
  /// values the survival from each cell times the chance of escaping its trap; that counts as one.
  std::uint64_t start(const Number& mass) {
    const model::Lattice& rules = window_.rules();
    if (window_.is_backward()) {
      accumulate<int>([&](const Strip& strip) {
        for (std::size_t i = strip.offset; i < strip.offset + strip.length; ++i) {
          now_[i] = mass * of_class(i).gain * of_class(i).share;
        }
        apply_spares(now_, strip);
        mirror(now_, strip);
        return 0;
      });
      return 1;
    }
    if (!rules.start().is_uniform()) {
      const Point place = window_.place(rules.start().box().cell(0));
      const Strip strip{place, window_.offset(place), 1};
      now_[strip.offset] = mass / of_class(strip.offset).share;
      mirror(now_, strip);
      return 1;
    }
    // Only walls and certain traps have no gain.
    std::vector<Number> masses;
    masses.reserve(coefficients_.classes.size());
    for (const auto& one : coefficients_.classes)
      masses.push_back(one.gain == Number() ? Number() : Number(mass / one.share));
    return accumulate<std::uint64_t>([&](const Strip& strip) {
      const auto values = std::span(now_).subspan(strip.offset, strip.length);
      classes_.ids.visit([&](const auto& ids) {
        for (std::size_t i = 0; i < values.size(); ++i)
          values[i] = masses[ids.empty() ? 0 : ids[strip.offset + i]];
      });
      for (std::size_t i = 0; !coefficients_.spares.empty() && i < values.size(); ++i) {
        if (coefficients_.spares[strip.offset + i] == Number()) values[i] = Number();
      }
      mirror(now_, strip);
      return values.size() - static_cast<std::size_t>(std::ranges::count(values, Number()));
    });
  }

  [[nodiscard]] const typename Coefficients<Number>::OfClass& of_class(std::size_t offset) const {
    return coefficients_.classes[classes_.all_plain() ? 0 : classes_.ids[offset]];
  }

  template <typename Sum, typename OfStrip>
  Sum accumulate(OfStrip of_strip) const {
    const Strips strips(window_, active_);
    std::vector<Sum> sums(strips.batches());
    pool_.for_each(sums.size(), [&](std::uint64_t begin, std::uint64_t end, unsigned) {
      for (std::uint64_t batch = begin; batch < end; ++batch) {
        Sum sum{};
        strips.for_each_in(batch, [&](const Strip& strip) { sum += of_strip(strip); });
        sums[batch] = std::move(sum);
      }
    });
    Sum all{};
    for (const Sum& sum : sums) all += sum;
    return all;
  }

  void list_gains() {
    gain_count_ = 0;
    const auto stays = [](const auto& one) { return one.stay != Number(); };
    if (classes_.all_plain() || coefficients_.classes.size() > most_gains ||
        std::ranges::any_of(coefficients_.classes, stays))
      return;
    for (const auto& one : coefficients_.classes) gains_[gain_count_++] = one.gain;
  }

  void take_step(Progress& progress) {
    const Strips strips(window_, active_);
    pool_.for_each(strips.batches(), [&](std::uint64_t batch, std::uint64_t end, unsigned) {
      for (; batch < end; ++batch)
        strips.for_each_in(batch, [&](const Strip& strip) { update(strip, now_, next_); });
    });
    progress.advance(active_.cells());
  }

  void take_steps(std::uint64_t depth, Progress& progress) {
    const std::size_t inner = window_.inner();
    tiling_.pass(steps_, depth, [&](std::size_t level, const Box& box) {
      Strip strip{{}, 0, static_cast<std::size_t>(box[inner].size())};
      for (std::size_t axis = 0; axis <= inner; ++axis) strip.first[axis] = box[axis].low;
      do {
        strip.offset = window_.offset(strip.first);
        level % 2 == 0 ? update(strip, now_, next_) : update(strip, next_, now_);
      } while (box.advance(strip.first, inner));
      progress.advance(box.cells());
    });
  }

  /// The place from which `delta` leads to the strip's first; null if it is outside the window.
  [[nodiscard]] const Number* source(const Table<Number>& table, const Strip& strip,
                                     const Point& delta) const {
    std::ptrdiff_t offset = static_cast<std::ptrdiff_t>(strip.offset) - delta[window_.inner()];
    for (std::size_t axis = 0; axis < window_.inner(); ++axis) {
      const std::int64_t from = strip.first[axis] - delta[axis];
      if (!window_.is_periodic(axis) && !window_.places()[axis].contains(from)) return nullptr;
      offset += (window_.places()[axis].wrap(from) - strip.first[axis]) * window_.stride(axis);
    }
    return table.data() + offset;
  }

  void update(const Strip& strip, const Table<Number>& before, Table<Number>& after) const {
    bool is_deep = true;
    for (std::size_t axis = 0; axis < window_.inner(); ++axis)
      is_deep = is_deep && deep_[axis].contains(strip.first[axis]);
    std::array<Band<Number>, limits::moves> bands;  // only the first `count` are set
    std::size_t count = 0;
    const std::ptrdiff_t* distance = distances_.data();
    for (const auto& group : stencil_.groups) {
      Band<Number>& band = bands[count];
      band.rows = 0;
      band.spread = group.spread;
      for (const auto& [delta, weight] : group.sources) {
        const Number* row =
            is_deep ? &before[strip.offset] - *distance++ : source(before, strip, delta);
        if (row != nullptr) band.terms[band.rows++] = {row, weight};
      }
      count += band.rows > 0 ? 1 : 0;
    }
    const auto out = std::span(after).subspan(strip.offset, strip.length);
    if (count == 0) {
      std::ranges::fill(out, Number());
    } else if (gain_count_ > 0) {
      kernels_.step(
          {out, {bands.data(), count}, classes_.ids.bytes() + strip.offset, &gains_, gain_count_});
    } else {
      kernels_.step({out, {bands.data(), count}});
    }
    if (gain_count_ == 0 && !classes_.all_plain()) {
      classes_.ids.visit(
          [&](const auto& ids) { apply_classes(out, &ids[strip.offset], &before[strip.offset]); });
    }
    apply_spares(after, strip);
    mirror(after, strip);
  }

  void apply_spares(Table<Number>& table, const Strip& strip) const {
    if (coefficients_.spares.empty()) return;
    for (std::size_t i = strip.offset; i < strip.offset + strip.length; ++i)
      table[i] = table[i] * coefficients_.spares[i];
  }

  template <typename Id>
  void apply_classes(std::span<Number> out, const Id* ids, const Number* before) const {
    constexpr std::size_t run = 16;  // runs of class 0 are passed over, if that changes nothing
    const bool skips = coefficients_.classes.front().gain == Number(1);
    const auto* classes = coefficients_.classes.data();
    for (std::size_t first = 0; first < out.size(); first += run) {
      const std::size_t end = std::min(first + run, out.size());
      if (skips && std::all_of(ids + first, ids + end, [](Id id) { return id == 0; })) continue;
      for (std::size_t i = first; i < end; ++i) {
        const auto& one = classes[ids[i]];
        out[i] = one.gain * (out[i] + one.stay * before[i]);
      }
    }
  }

  /// Copies the strip's part of the ends of a wrapping row into the margins.
  void mirror(Table<Number>& table, const Strip& strip) const {
    if (!window_.is_periodic(window_.inner())) return;
    const std::int64_t length = window_.places()[window_.inner()].size();
    const std::int64_t first = strip.first[window_.inner()];
    const std::int64_t end = first + static_cast<std::int64_t>(strip.length);
    Number* row = &table[strip.offset] - first;
    for (std::int64_t i = first; i < std::min(end, window_.margin()); ++i) row[i + length] = row[i];
    for (std::int64_t i = std::max(first, length - window_.margin()); i < end; ++i) {
      row[i - length] = row[i];
    }
  }

  const Window& window_;
  const CellClasses& classes_;
  const ThreadPool& pool_;
  Coefficients<Number> coefficients_;
  RowKernels<Number> kernels_;
  /// Each class's, if there are few and no walker stays on its cell; then the kernel applies them.
  std::array<Number, most_gains> gains_{};
  std::size_t gain_count_ = 0;
  Stencil<Number> stencil_;
  Tiling tiling_;
  Table<Number> now_;
  Table<Number> next_;
  Box active_;
  /// Into these rows every shift leads from another, at its distance in the table.
  Box deep_;
  std::vector<std::ptrdiff_t> distances_;
  std::uint64_t steps_ = 0;
  std::uint64_t start_cells_ = 0;
  Number unit_{};
};

}  // namespace sojourn::exact
