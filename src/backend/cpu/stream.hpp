// Streams on the CPU, where all work is done by the time that its call returns.
#pragma once

#include <chrono>
#include <memory>

#include "backend/streams.hpp"

namespace numcore::cpu {

class CpuEvent final : public EventState {
 public:
  CpuEvent() noexcept : EventState(Device()) {}

  [[nodiscard]] bool is_done() const override { return true; }
  void synchronize() const override {}
  [[nodiscard]] std::chrono::duration<double> since(const EventState& start) const override {
    return time_ - static_cast<const CpuEvent&>(start).time_;
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class CpuStream final : public StreamState {
 public:
  CpuStream() noexcept : StreamState(Device()) {}

  [[nodiscard]] std::shared_ptr<const EventState> record(Timed /*timed*/) override {
    return std::make_shared<CpuEvent>();
  }
  void synchronize() override {}
};

}  // namespace numcore::cpu
