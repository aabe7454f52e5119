#include "backend/cuda/timeline.hpp"

#include <algorithm>

#include "backend/cuda/context.hpp"

namespace numcore::cuda {
namespace {

/// A wait for work that is further back than this many marks includes some of the work after it.
constexpr std::size_t most_marks = 64;

}  // namespace

CudaEvent::CudaEvent(Device device, CUcontext context, Timed timed) : EventState(device), context_(context) {
  const CurrentContext current(context_);
  api().check(api().cuEventCreate(&handle_, timed == Timed::yes ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
              "cuEventCreate");
}

CudaEvent::~CudaEvent() {
  clean_up_in(context_, [&](const Api& cuda) { cuda.cuEventDestroy_v2(handle_); });
}

void CudaEvent::record(CUstream stream) const {
  const CurrentContext current(context_);
  api().check(api().cuEventRecord(handle_, stream), "cuEventRecord");
}

void CudaEvent::hold_up(CUstream stream) const {
  api().check(api().cuStreamWaitEvent(stream, handle_, CU_EVENT_WAIT_DEFAULT), "cuStreamWaitEvent");
}

bool CudaEvent::is_done() const {
  const CurrentContext current(context_);
  const CUresult result = api().cuEventQuery(handle_);
  if (result == CUDA_ERROR_NOT_READY) return false;
  api().check(result, "cuEventQuery");
  return true;
}

void CudaEvent::synchronize() const {
  const CurrentContext current(context_);
  api().check(api().cuEventSynchronize(handle_), "cuEventSynchronize");
}

std::chrono::duration<double> CudaEvent::since(const EventState& start) const {
  const CurrentContext current(context_);
  float milliseconds = 0;
  api().check(api().event_elapsed_time(&milliseconds, static_cast<const CudaEvent&>(start).handle_, handle_),
              "cuEventElapsedTime");
  return std::chrono::duration<double, std::milli>(milliseconds);
}

const Timeline::Mark& Timeline::mark(StreamPosition position) {
  const auto found = std::ranges::lower_bound(marks_, position, {}, &Mark::position);
  if (found != marks_.end()) return *found;
  const bool recycles = marks_.size() == most_marks || (!marks_.empty() && is_known_finished(marks_.front().position));
  auto event = recycles ? marks_.front().event : std::make_shared<const CudaEvent>(device_, context_, Timed::no);
  event->record(stream_);
  if (recycles) marks_.pop_front();
  return marks_.emplace_back(Mark{last_, std::move(event)});
}

bool Timeline::has_finished(StreamPosition position) {
  if (is_known_finished(position)) return true;
  const Mark& covering = mark(position);
  if (covering.event->is_done()) set_finished(covering.position);
  return is_known_finished(position);
}

bool Timeline::follows(StreamId id, const Timeline& other, StreamPosition position) const {
  const auto found = followed_.find(id);
  return other.is_known_finished(position) || (found != followed_.end() && found->second >= position);
}

void Timeline::follow(StreamId id, Timeline& other, StreamPosition position) {
  if (follows(id, other, position)) return;
  const Mark& covering = other.mark(position);
  const CurrentContext current(context_);
  covering.event->hold_up(stream_);
  followed_[id] = covering.position;
}

void Timeline::close() noexcept {
  try {
    mark(advance());
  } catch (const std::exception&) {
    clean_up_in(context_, [&](const Api& cuda) { cuda.cuStreamSynchronize(stream_); });
    set_finished(last_);
  }
  stream_ = nullptr;
}

}  // namespace numcore::cuda
