#include "backend/cuda/streams.hpp"

#include <algorithm>

#include "backend/cuda/context.hpp"
#include "core/format.hpp"
#include "core/tensor.hpp"

namespace numcore::cuda {
namespace {

/// An event after each launch lets another stream wait for just that one, but costs a good part of a launch. So they
/// are made only for this many launches after a change of stream; later, a conflict waits for the whole stream.
constexpr int marks_after_change = 256;

/// Calls `visit` with the storage and each that overlaps it.
template <class Visit>
void with_aliases(Storage& storage, const Visit& visit) {
  visit(storage);
  for (Storage* alias : storage.history().aliases) visit(*alias);
}

template <class Visit>
void for_each_storage(Tracker::Tensors tensors, const Visit& visit) {
  for (const Tensor* tensor : tensors) {
    if (tensor != nullptr) with_aliases(*state_of(*tensor).storage, visit);
  }
}

}  // namespace

class Streams::Handle final : public StreamState {
 public:
  explicit Handle(Streams& streams) noexcept : StreamState(streams.device_), streams_(streams) {}

  ~Handle() override {
    if (id != StreamId{}) {
      const std::scoped_lock lock(streams_.mutex_);
      streams_.timeline_of(id)->close();
      const auto listed = streams_.handles_.find(stream);
      if (listed != streams_.handles_.end() && listed->second.expired()) streams_.handles_.erase(listed);
    }
    if (owned) clean_up_in(streams_.context_, [&](const Api& cuda) { cuda.cuStreamDestroy_v2(stream); });
  }

  [[nodiscard]] CUstream cuda_handle() const noexcept override { return stream; }

  [[nodiscard]] std::shared_ptr<const EventState> record(Timed timed) override {
    auto event = std::make_shared<const CudaEvent>(device(), streams_.context_, timed);
    event->record(stream);
    return event;
  }

  void wait(const EventState& event) override {
    if (event.device().kind() != DeviceKind::cuda) return event.synchronize();
    const CurrentContext current(streams_.context_);
    static_cast<const CudaEvent&>(event).hold_up(stream);
  }

  void synchronize() override {
    const CurrentContext current(streams_.context_);
    const StreamPosition last = streams_.is_active() ? locked([](Timeline& line) { return line.last(); }) : 0;
    api().check(api().cuStreamSynchronize(stream), "cuStreamSynchronize");
    if (last > 0) locked([&](Timeline& line) { line.set_finished(last); });
  }

  CUstream stream = nullptr;
  bool owned = false;
  StreamId id{};  ///< Zero until it has a timeline.

 private:
  template <class Action>
  std::invoke_result_t<Action, Timeline&> locked(const Action& action) {
    const std::scoped_lock lock(streams_.mutex_);
    return action(*streams_.timeline_of(id));
  }

  Streams& streams_;
};

Streams::Streams(Device device, CUcontext context) : device_(device), context_(context) {
  default_ = enter(new_handle());
}

Streams::~Streams() = default;

std::shared_ptr<StreamState> Streams::default_stream() const noexcept { return default_; }

std::shared_ptr<StreamState> Streams::create() { return enter(new_handle()); }

std::shared_ptr<StreamState> Streams::adopt(CUstream stream) {
  if (stream == CU_STREAM_PER_THREAD) {
    fail(ErrorKind::value,
         "Stream::adopt: cudaStreamPerThread is another stream in each thread; adopt the legacy default stream, which "
         "waits for them all");
  }
  const auto handle = std::make_shared<Handle>(*this);
  handle->stream = stream != nullptr ? stream : CU_STREAM_LEGACY;
  const CurrentContext current(context_);
  CUcontext owner = nullptr;
  api().check(api().cuStreamGetCtx(handle->stream, &owner), "cuStreamGetCtx");
  if (owner != context_) {
    fail(ErrorKind::value, "Stream::adopt: the stream is not in the primary context of {}; name its own device",
         device_);
  }
  return enter(handle);
}

std::shared_ptr<Streams::Handle> Streams::new_handle() {
  auto handle = std::make_shared<Handle>(*this);
  const CurrentContext current(context_);
  api().check(api().cuStreamCreate(&handle->stream, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
  handle->owned = true;
  return handle;
}

std::shared_ptr<Streams::Handle> Streams::enter(const std::shared_ptr<Handle>& handle) {
  const CurrentContext current(context_);
  const std::scoped_lock lock(mutex_);
  if (const auto listed = handles_.find(handle->stream); listed != handles_.end()) {
    if (auto known = listed->second.lock()) return known;
  }
  if (default_ != nullptr) {
    activate();
    if (untracked_work_ == nullptr) {
      auto event = std::make_unique<CudaEvent>(device_, context_, Timed::no);
      event->record(default_->stream);
      untracked_work_ = std::move(event);
    }
    untracked_work_->hold_up(handle->stream);
    drop_finished_timelines();
    marks_to_make_ = marks_after_change;
  }
  const StreamId id{++streams_made_};
  timelines_.try_emplace(id, device_, context_, handle->stream);
  handle->id = id;
  handles_[handle->stream] = handle;
  return handle;
}

StreamState& Streams::current() const noexcept {
  const Stream* scoped = is_active() ? StreamAccess::scoped(device_) : nullptr;
  return scoped != nullptr ? StreamAccess::state(*scoped) : *default_;
}

StreamId Streams::current_id() const noexcept { return static_cast<const Handle&>(current()).id; }

Timeline* Streams::timeline_of(StreamId id) noexcept {
  const auto found = timelines_.find(id);
  return found != timelines_.end() ? &found->second : nullptr;
}

void Streams::drop_finished_timelines() {
  for (auto entry = timelines_.begin(); entry != timelines_.end();) {
    auto& [id, line] = *entry;
    if (line.stream() != nullptr || !line.has_finished(line.last())) {
      ++entry;
      continue;
    }
    for (auto& other : timelines_) other.second.forget(id);
    entry = timelines_.erase(entry);
  }
}

void Streams::synchronize() {
  default_->synchronize();
  if (!is_active()) return;
  std::vector<Point> ends;
  std::unique_lock lock(mutex_);
  for (auto& [id, line] : timelines_) {
    if (id != default_->id) ends.push_back({id, line.advance()});
  }
  lock.unlock();
  wait_on_host(ends);
  lock.lock();
  drop_finished_timelines();
}

void Streams::wait_on_host(std::span<const Point> points) {
  for (const auto& [id, position] : points) {
    std::unique_lock lock(mutex_);
    Timeline* line = timeline_of(id);
    if (line == nullptr || line->is_known_finished(position)) continue;
    const Timeline::Mark mark = line->mark(position);
    lock.unlock();
    mark.event->synchronize();
    lock.lock();
    if (Timeline* still = timeline_of(id)) still->set_finished(mark.position);
  }
}

bool Streams::has_finished(const Usage& usage) noexcept {
  try {
    const std::scoped_lock lock(mutex_);
    return std::ranges::all_of(usage, [&](const Use& use) {
      Timeline* line = timeline_of(use.stream);
      return line == nullptr || line->has_finished(use.touched);
    });
  } catch (const std::exception&) {
    return false;
  }
}

void Streams::finish(Storage& storage) {
  Storage::History& history = storage.history();
  std::vector<Point> points;
  std::unique_lock lock(mutex_);
  for (const Use& use : history.usage) points.push_back({use.stream, use.touched});
  lock.unlock();
  wait_on_host(points);
  lock.lock();
  // Another thread may have queued a copy meanwhile.
  std::erase_if(history.usage, [&](const Use& use) {
    const Timeline* line = timeline_of(use.stream);
    return line == nullptr || line->is_known_finished(use.touched);
  });
  if (history.usage.empty()) history.in_flight = false;
}

void Streams::wait_for_conflicts(Tensors reads, Tensors writes) {
  const StreamId id = current_id();
  const std::scoped_lock lock(mutex_);
  for_each_storage(reads, [&](Storage& storage) { wait_for_conflicts(id, storage, Mode::read); });
  for_each_storage(writes, [&](Storage& storage) { wait_for_conflicts(id, storage, Mode::write); });
}

void Streams::wait_for_conflicts(StreamId id, Storage& storage, Mode mode) {
  for (const Use& use : storage.history().usage) {
    Timeline* other = use.stream != id ? timeline_of(use.stream) : nullptr;
    if (other == nullptr) continue;
    const StreamPosition position = use.lent ? other->advance() : mode == Mode::write ? use.touched : use.written;
    timeline_of(id)->follow(use.stream, *other, position);
  }
}

void Streams::note(Tensors reads, Tensors writes) {
  const StreamId id = current_id();
  const std::scoped_lock lock(mutex_);
  Timeline& line = *timeline_of(id);
  const Point point{id, line.advance()};
  bool host_may_wait = false;
  for (const Mode mode : {Mode::read, Mode::write}) {
    for_each_storage(mode == Mode::read ? reads : writes, [&](Storage& storage) {
      note(point, storage.history().usage, mode);
      if (storage.device() == Device()) storage.history().in_flight = host_may_wait = true;
    });
  }
  if (std::exchange(last_stream_, id) != id && timelines_.size() > 1) marks_to_make_ = marks_after_change;
  if (marks_to_make_ == 0 && !host_may_wait) return;
  marks_to_make_ = std::max(marks_to_make_ - 1, 0);
  try {
    line.mark(point.position);
  } catch (const Error&) {
    // The work is queued, so its call has succeeded. Whoever needs the mark will make it then.
  }
}

Use& Streams::note(Point point, Usage& usage, Mode mode) {
  // A write stands for all that it followed. It has not followed what another thread queued at the same time.
  std::erase_if(usage, [&](const Use& use) {
    if (use.stream == point.stream) return false;
    const Timeline* other = timeline_of(use.stream);
    return other == nullptr ||
           (mode == Mode::write && !use.lent && timeline_of(point.stream)->follows(use.stream, *other, use.touched));
  });
  const auto found = std::ranges::find(usage, point.stream, &Use::stream);
  Use& use = found != usage.end() ? *found : usage.emplace_back(Use{.stream = point.stream});
  use.touched = point.position;
  if (mode == Mode::write) use.written = point.position;
  return use;
}

void Streams::share(Storage& storage) {
  Storage::History& history = storage.history();
  if (history.shared) return;
  shared_.push_back(&storage);
  history.shared = true;
  for (Storage* other : shared_) {
    if (other == &storage || !overlap(storage.block(), other->block())) continue;
    history.aliases.push_back(other);
    other->history().aliases.push_back(&storage);
  }
}

void Streams::borrow(Storage& storage) {
  activate();
  const StreamId id = current_id();
  const std::scoped_lock lock(mutex_);
  share(storage);
  note({id, timeline_of(id)->advance()}, storage.history().usage, Mode::write);
}

void Streams::lend(Storage& storage) {
  api().process.require_usable("cuda");
  activate();
  const StreamId id = current_id();
  const std::scoped_lock lock(mutex_);
  share(storage);
  with_aliases(storage, [&](Storage& one) { wait_for_conflicts(id, one, Mode::write); });
  note({id, timeline_of(id)->advance()}, storage.history().usage, Mode::write).lent = true;
}

void Streams::forget(Storage& storage) noexcept {
  const std::scoped_lock lock(mutex_);
  Storage::History& history = storage.history();
  for (Storage* alias : history.aliases) std::erase(alias->history().aliases, &storage);
  std::erase(shared_, &storage);
  for (Use& use : history.usage) {
    Timeline* line = timeline_of(use.stream);
    if (std::exchange(use.lent, false) && line != nullptr) use.written = use.touched = line->advance();
  }
}

}  // namespace numcore::cuda
