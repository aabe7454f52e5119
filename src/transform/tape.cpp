// The public face of reverse mode, and of forward mode.

#include <thread>

#include "numcore/create.hpp"
#include "numcore/gradients.hpp"
#include "ops/gradients/reverse.hpp"
#include "transform/forward.hpp"
#include "transform/results.hpp"

namespace numcore {

using Steps = ReverseLevel::Steps;

struct Tape::State {
  ReverseLevel level;
  std::thread::id thread = std::this_thread::get_id();
  bool is_recording = true;
  bool is_spent = false;

  void require_usable(std::string_view operation) const {
    if (is_spent) fail(ErrorKind::value, "{}: the tape has been moved from", operation);
    if (is_recording && thread != std::this_thread::get_id()) {
      fail(ErrorKind::value, "{}: a tape belongs to the thread that made it, until stop()", operation);
    }
  }

  Tensors pull_back(std::string_view operation, const Tensors& ys, const Tensors& cotangents, const Tensors& xs,
                    Steps steps) {
    require_usable(operation);
    require_matching(operation, "cotangent", ys, cotangents);
    for (const Tensor& x : xs) {
      if (level.watches(x)) continue;
      require_float(operation, x);
      fail(ErrorKind::value, "{}: the tape does not watch this {} {}; use the tensor that watch() returned", operation,
           x.dtype(), x.shape());
    }
    is_spent = steps == Steps::consumed;
    return as_results(level.pull_back(ys, cotangents, xs, steps), xs, cotangents);
  }

  Tensors gradient(const Tensor& y, const Tensors& xs, Steps steps) {
    if (y.size() != 1) {
      fail(ErrorKind::shape,
           "grad: the value must have one element, and its shape is {}; sum it, or use vjp or jacobian", y.shape());
    }
    if (!is_float(y.dtype())) fail(ErrorKind::dtype, "grad: the value must be a real float, not {}", y.dtype());
    return pull_back("grad", {y}, {ones_like(y)}, xs, steps);
  }
};

Tape::Tape() : state_(std::make_unique<State>()) {}
Tape::~Tape() = default;

Tensor Tape::watch(const Tensor& x) {
  state_->require_usable("watch");
  if (!state_->is_recording) fail(ErrorKind::value, "watch: the tape has been stopped");
  require_float("grad", x);
  return state_->level.watch(x);
}

Tensors Tape::watch(const Tensors& xs) {
  Tensors variables;
  for (const Tensor& x : xs) variables.push_back(watch(x));
  return variables;
}

void Tape::stop() {
  state_->require_usable("stop");
  state_->level.leave();
  state_->is_recording = false;
}

Tensors Tape::gradient(const Tensor& y, const Tensors& xs) & { return state_->gradient(y, xs, Steps::kept); }
Tensors Tape::gradient(const Tensor& y, const Tensors& xs) && { return state_->gradient(y, xs, Steps::consumed); }

Tensors Tape::vjp(const Tensors& ys, const Tensors& cotangents, const Tensors& xs) {
  return state_->pull_back("vjp", ys, cotangents, xs, Steps::kept);
}

Tensors detail::jvp(const std::function<Tensors(const Tensors&)>& f, const Tensors& xs, const Tensors& tangents) {
  require_matching("jvp", "tangent", xs, tangents);
  ForwardLevel level;
  Tensors variables;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    require_float("jvp", xs[i]);
    variables.push_back(level.watch(xs[i], tangents[i]));
  }
  const Tensors ys = f(variables);
  level.leave();
  Tensors found;
  for (const Tensor& y : ys) found.push_back(level.follows(y) ? level.tangent_of(y) : Tensor());
  return as_results(std::move(found), ys, tangents);
}

}  // namespace numcore
