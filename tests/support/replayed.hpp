// Driving a backend's Replay as a compiled function does.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/backends.hpp"

namespace numcore::test {

/// Steps over tensors that a test owns, and may rebind between runs.
class Replayed {
 public:
  explicit Replayed(Device device) : backend_(backend_of(device)), replay_(backend_.new_replay()) {}

  /// `tensors` are all that `run` touches.
  void add(std::vector<const Tensor*> tensors, std::function<void(Backend&)> run) {
    all_.insert(all_.end(), tensors.begin(), tensors.end());
    steps_.push_back({std::move(tensors), std::move(run), {}});
  }

  void add_map(Function function, const Tensor& a, const Tensor& b, const Tensor& out) {
    add({&a, &b, &out}, [function, &a, &b, &out](Backend& backend) {
      backend.run(Map{function, out.dtype(), {&a, &b}, out});
    });
  }

  /// Returns the steps that were given to the backend.
  std::vector<std::size_t> run() {
    std::vector<std::size_t> planned;
    const auto has_changed = [&](std::size_t at) { return steps_[at].addresses != addresses_of(steps_[at]); };
    const auto run_step = [&](std::size_t at) {
      planned.push_back(at);
      steps_[at].run(backend_);
    };
    replay_->run({steps_.size(), has_changed, run_step, {}, all_});
    for (Step& step : steps_) step.addresses = addresses_of(step);
    return planned;
  }

 private:
  struct Step {
    std::vector<const Tensor*> tensors;
    std::function<void(Backend&)> run;
    std::vector<Address> addresses;
  };

  static std::vector<Address> addresses_of(const Step& step) {
    std::vector<Address> addresses;
    addresses.reserve(step.tensors.size());
    for (const Tensor* tensor : step.tensors) addresses.push_back(address_of(*tensor));
    return addresses;
  }

  Backend& backend_;
  std::unique_ptr<Replay> replay_;
  std::vector<Step> steps_;
  std::vector<const Tensor*> all_;
};

}  // namespace numcore::test
