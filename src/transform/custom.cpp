// Steps whose gradients the user decides: cut, observed, replaced, or computed again.

#include <algorithm>
#include <map>

#include "numcore/create.hpp"
#include "numcore/gradients.hpp"
#include "numcore/shape.hpp"
#include "ops/draw.hpp"
#include "ops/gradients/reverse.hpp"
#include "transform/results.hpp"

namespace numcore {
namespace {

/// Notes which tensors from before it a function reads.
class Enclosure final : public Level {
 public:
  explicit Enclosure(std::string_view operation) : operation_(operation) {}

  /// Only the levels from `visible` outwards see the function.
  [[nodiscard]] Tensors run(const std::function<Tensors()>& compute, Level* visible = nullptr) {
    outer = visible;
    const LevelScope innermost(this);
    Tensors results = compute();
    record(results, {}, nullptr);
    return results;
  }

  /// Each frame that was read, whole, as a vector, the oldest first.
  [[nodiscard]] Tensors frames() const {
    Tensors all;
    for (const auto& [serial, frame] : read_) all.push_back(frame);
    return all;
  }

  [[nodiscard]] bool follows(const Tensor& /*x*/) const override { return false; }

  void record(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
              const std::shared_ptr<const Rule>& /*rule*/) override {
    for (const Tensor& x : inputs) {
      if (is_older(x) && !read_.contains(serial_of(x))) read_.emplace(serial_of(x), whole_frame(x));
    }
    for (const Tensor& x : outputs) {
      if (!is_older(x)) continue;
      fail(ErrorKind::value, "{}: the function writes to a {} {} from outside it; write to a clone()", operation_,
           x.dtype(), x.shape());
    }
  }

 private:
  [[nodiscard]] bool is_older(const Tensor& x) const {
    return x.defined() && x.size() > 0 && serial_of(x) <= last_older_;
  }

  std::string_view operation_;
  std::uint64_t last_older_ = last_frame_serial();
  std::map<std::uint64_t, Tensor> read_;
};

/// Notes the draws of a first run, and gives a second run the same ones.
class RepeatedDraws final : public DrawLog {
 public:
  RepeatedDraws(std::vector<Counter>& counters, bool repeats) : counters_(counters), repeats_(repeats) {}

  [[nodiscard]] Counter reserve(const random::Generator& generator, std::uint64_t blocks) override {
    if (!repeats_) {
      const DrawLogScope outside(outer_);
      return counters_.emplace_back(numcore::reserve(generator, blocks));
    }
    if (next_ == counters_.size()) fail(ErrorKind::value, "the function drew more random numbers the second time");
    return counters_[next_++];
  }

 private:
  std::vector<Counter>& counters_;
  bool repeats_;
  std::size_t next_ = 0;
  DrawLog* outer_ = transforms.draws;
};

bool has_forward_level() {
  for (const Level* level = transforms.innermost; level != nullptr; level = level->outer) {
    if (level->is_forward()) return true;
  }
  return false;
}

/// Fails if the second run of a function has read another tensor in place of one that the first read. Other changes
/// may be harmless: a rule hides its constants, and the first run may have filled a cache.
void require_same_reads(const Tensors& first, const Tensors& second) {
  Tensors dropped;
  Tensors added;
  std::ranges::set_difference(first, second, std::back_inserter(dropped), {}, serial_of, serial_of);
  std::ranges::set_difference(second, first, std::back_inserter(added), {}, serial_of, serial_of);
  for (const Tensor& x : added) {
    const auto is_alike = [&](const Tensor& y) { return y.dtype() == x.dtype() && y.size() == x.size(); };
    if (std::ranges::none_of(dropped, is_alike)) continue;
    fail(ErrorKind::value, "the function read another {} tensor the second time; capture tensors by value", x.dtype());
  }
}

struct Recomputation {
  std::function<Tensors()> compute;
  std::vector<Saved> frames;
  std::vector<Counter> counters;
  Device device;

  void operator()(std::span<const Tensor> cotangents, Gradients& gradients) {
    ReverseLevel level;
    Tensors all;
    for (const Saved& frame : frames) {
      if (gradients.wants(all.size())) level.adopt(*frame);
      all.push_back(*frame);
    }
    if (transforms.tracer != nullptr) transforms.tracer->start_recomputation();
    Enclosure enclosure("the second run");
    const Tensors results = [&] {
      RepeatedDraws draws(counters, true);
      const DrawLogScope repeating(&draws);
      const DeviceScope on(device);
      return enclosure.run(compute, &level);
    }();
    require_same_reads(all, enclosure.frames());
    require_matching("the second run", "cotangent", results, cotangents);
    const Tensors found = level.pull_back(results, cotangents, all, ReverseLevel::Steps::consumed);
    for (std::size_t i = 0; i < found.size(); ++i) gradients.set(i, found[i]);
  }
};

/// For a gradient that no level saw being made from the cotangents: it has no derivative, and must not pass for a
/// constant.
Tensor made_unseen(const Tensor& gradient, const Tensors& cotangents) {
  const auto refuse = [](std::span<const Tensor> /*cotangents*/, Gradients& /*gradients*/) {
    fail(ErrorKind::unsupported,
         "forward mode and higher orders need it to use tensor operations on the cotangents, and to give an undefined "
         "Tensor for zero");
  };
  return recorded_as_step("a custom backward function", cotangents, {gradient},
                          [&](const Tensors& /*results*/) -> Pullback { return refuse; })[0];
}

Pullback custom_pullback(const Backward& backward, const Tensors& inputs, const Tensors& results,
                         std::size_t captured) {
  return [backward, captured, saved_inputs = std::vector<Saved>(inputs.begin(), inputs.end()),
          saved_results = std::vector<Saved>(results.begin(), results.end())](std::span<const Tensor> cotangents,
                                                                              Gradients& gradients) {
    for (std::size_t i = 0; i < captured; ++i) {
      if (!gradients.wants(saved_inputs.size() + i)) continue;
      fail(ErrorKind::unsupported,
           "it reads a tensor that is being differentiated and is not an input; pass that as one");
    }
    const auto restored = [](const std::vector<Saved>& saved) {
      Tensors all;
      for (const Saved& one : saved) all.push_back(one ? *one : Tensor());
      return all;
    };
    const Tensors xs = restored(saved_inputs);
    const Tensors ys = restored(saved_results);
    Tensors given(cotangents.begin(), cotangents.end());
    for (std::size_t i = 0; i < given.size(); ++i)
      given[i] = given[i].defined() ? contiguous(given[i]) : zeros_like(ys[i]);
    const Tensors found = backward(xs, ys, given);
    require_matching("backward", "gradient", xs, found);
    const bool is_differentiated = std::ranges::any_of(given, is_followed);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const bool is_unseen = is_differentiated && is_differentiable(found[i]) && !is_followed(found[i]);
      gradients.set(i, is_unseen ? made_unseen(found[i], given) : found[i]);
    }
  };
}

}  // namespace

Tensor stop_gradient(const Tensor& x) { return reframed(x); }

Tensor detail::on_gradient(const Tensor& x, std::function<Tensor(const Tensor&)> hook) {
  if (!is_followed(x)) return x;
  const auto observe = [hook = std::move(hook)](std::span<const Tensor> g, Gradients& gradients) {
    const Tensor replacement = hook(g[0]);
    require_matching("the hook", "gradient", g, std::span(&replacement, 1));
    gradients.set(0, replacement.defined() ? replacement : g[0]);
  };
  return passed_through(x, {"on_gradient", observe, true});
}

TensorFunction custom_gradient(TensorFunction forward, Backward backward, const CustomGradientOptions& options) {
  if (!forward || !backward) fail(ErrorKind::value, "custom_gradient: needs both functions");
  return [forward = std::move(forward), backward = std::move(backward), name = options.name](const Tensors& inputs) {
    if (transforms.innermost == nullptr) return forward(inputs);
    Enclosure enclosure(name);
    Tensors own;
    for (const Tensor& x : inputs) own.push_back(reframed(x));
    const Tensors results = enclosure.run([&] { return forward(own); });
    Tensors read = enclosure.frames();
    const std::size_t captured = read.size();
    read.insert(read.begin(), inputs.begin(), inputs.end());
    return recorded_as_step(name, read, results,
                            [&](const Tensors& ys) { return custom_pullback(backward, inputs, ys, captured); });
  };
}

Tensors detail::checkpoint(std::function<Tensors()> compute) {
  // Forward mode keeps nothing in any case.
  if (transforms.innermost == nullptr || has_forward_level()) return compute();
  Recomputation again{std::move(compute), {}, {}, current_device()};
  Enclosure enclosure("checkpoint");
  const Tensors results = [&] {
    RepeatedDraws draws(again.counters, false);
    const DrawLogScope noting(&draws);
    return enclosure.run(again.compute);
  }();
  const Tensors frames = enclosure.frames();
  again.frames.assign(frames.begin(), frames.end());
  return recorded_as_step("checkpoint", frames, results, [&](const Tensors&) -> Pullback { return std::move(again); });
}

}  // namespace numcore
