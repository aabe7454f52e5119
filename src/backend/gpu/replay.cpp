// Replay on a GPU. Each step is planned under a recorder, and again only when it has changed. The launches between two
// steps that cannot be recorded are a stretch, which is queued as one piece of work.

#include <algorithm>

#include "backend/gpu/dependencies.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/recorder.hpp"
#include "backend/instruments.hpp"
#include "backend/profile_log.hpp"
#include "backend/vendor.hpp"
#include "core/log.hpp"

namespace numcore::gpu {
namespace {

using diagnostics::Specialize;

/// Fewer launches than this are queued sooner one by one.
constexpr std::size_t least_graph_launches = 3;
/// From this run on, the work is taken to repay compiling an exact variant of each kernel.
constexpr int first_exact_run = 10;

struct Step {
  enum class State : std::uint8_t {
    stale,  ///< It has to be planned.
    fresh,  ///< It has been planned since its stretch last ran.
    settled,
    direct,  ///< It cannot be recorded, and so goes to the backend each time.
  };

  State state = State::stale;
  Recording recording;
};

/// Consecutive steps that are all recorded.
class Stretch {
 public:
  /// Queues the launches of `steps`. `fault_record` is null if none of them writes one.
  void run(GpuBackend& backend, std::span<Step> steps, const Tensor* fault_record) {
    const bool has_moved = steps.data() != steps_.data() || steps.size() != steps_.size();
    const bool has_changed = has_moved || std::ranges::count(steps, Step::State::fresh, &Step::state) > 0;
    steps_ = steps;
    if (has_changed) gather(has_moved);
    if (launches_.empty()) return;

    owned_.back() = fault_record;
    if (is_logging_launches()) {
      for (const KeptLaunch* launch : launches_) note_launch(recorded(launch).kernel, recorded(launch).variant);
    }
    backend.in_order({}, owned_, [&] { is_profiling() ? enqueue_profiled(backend) : enqueue(backend.driver()); });
  }

 private:
  static const RecordedLaunch& recorded(const KeptLaunch* launch) {
    return *static_cast<const RecordedLaunch*>(launch);
  }

  /// Finds the steps' launches anew, and drops the graph unless replacing some of its launches will do.
  void gather(bool has_moved) {
    launches_.clear();
    owned_.clear();
    bool fits = !has_moved;
    for (Step& step : steps_) {
      const bool is_fresh = std::exchange(step.state, Step::State::settled) == Step::State::fresh;
      for (const RecordedLaunch& launch : step.recording.launches) {
        const std::size_t position = launches_.size();
        launches_.push_back(&launch);
        if (position == nodes_.size()) nodes_.emplace_back();
        fits = std::exchange(nodes_[position].program, launch.program) == launch.program && fits;
        nodes_[position].is_outdated |= is_fresh || nodes_[position].launch != &launch;
        nodes_[position].launch = &launch;
      }
      for (const Tensor& temporary : step.recording.temporaries) owned_.push_back(&temporary);
    }
    owned_.push_back(nullptr);
    fits = fits && nodes_.size() == launches_.size();
    nodes_.resize(launches_.size());
    if (fits && (graph_ == nullptr || Dependencies(launches_) == dependencies_)) return;
    graph_.reset();
    has_run_ = false;
  }

  void enqueue(Driver& driver) {
    // A graph costs many launches to build, so it waits for a second run of the same kernels.
    const bool wants_graph =
        std::exchange(has_run_, true) && may_have_graph_ && launches_.size() >= least_graph_launches;
    if (!wants_graph || !try_graph(driver)) driver.launch_all(launches_);
  }

  bool try_graph(Driver& driver) {
    try {
      if (graph_ == nullptr) graph_ = build(driver);
      may_have_graph_ = graph_ != nullptr;
      if (!may_have_graph_) return false;
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        if (std::exchange(nodes_[i].is_outdated, false)) graph_->replace(i, *launches_[i]);
      }
      graph_->launch();
      return true;
    } catch (const Error& error) {
      // If it is the device that has failed, the launches will say so.
      log(LogLevel::warn, "{} launches are replayed one by one, as their graph has failed: {}", launches_.size(),
          error.what());
      graph_.reset();
      may_have_graph_ = false;
      return false;
    }
  }

  std::unique_ptr<Graph> build(Driver& driver) {
    std::unique_ptr<Graph> graph = driver.new_graph();
    if (graph == nullptr) return nullptr;
    dependencies_ = Dependencies(launches_);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      graph->add(*launches_[i], dependencies_.of(i));
      nodes_[i].is_outdated = false;
    }
    graph->complete();
    return graph;
  }

  void enqueue_profiled(GpuBackend& backend) const {
    for (const KeptLaunch* kept : launches_) {
      const RecordedLaunch& launch = recorded(kept);
      backend.enqueue_profiled(launch.kernel, launch.variant, launch.bytes,
                               [&] { backend.driver().launch(*launch.program, launch.dispatch()); });
    }
  }

  /// What the graph knows of the launch at one position.
  struct Node {
    const Program* program = nullptr;
    const KeptLaunch* launch = nullptr;
    bool is_outdated = true;
  };

  std::span<Step> steps_;
  std::vector<const KeptLaunch*> launches_;
  std::vector<Node> nodes_;
  /// What the launches touch that the caller does not know of: the temporaries, and last the fault record.
  std::vector<const Tensor*> owned_;
  std::unique_ptr<Graph> graph_;
  Dependencies dependencies_;  ///< Those of the graph.
  bool has_run_ = false;
  bool may_have_graph_ = true;
};

class GpuReplay final : public Replay {
 public:
  explicit GpuReplay(GpuBackend& backend) : backend_(backend) {}

  void run(const Work& work) override {
    backend_.require_unforked();
    runs_ = std::min(runs_ + 1, first_exact_run);
    Policies policies{specialize_policy(), vendor_policy()};
    if (policies.specialize == Specialize::when_it_pays && runs_ == first_exact_run) {
      policies.specialize = Specialize::always;
    }
    if (std::exchange(planned_under_, std::nullopt) != policies || steps_.size() != work.steps) {
      stretches_.clear();
      steps_.assign(work.steps, {});
    }
    callers_.clear();
    backend_.in_order(work.reads, work.writes, [&] { run_steps(work, policies.specialize); });
    planned_under_ = policies;
  }

 private:
  /// What a planner looks at beside its primitive.
  struct Policies {
    Specialize specialize;
    UseVendors vendors;

    friend bool operator==(const Policies&, const Policies&) = default;
  };

  void run_steps(const Work& work, Specialize specialize) {
    std::size_t stretches = 0;
    std::size_t first = 0;
    // A direct step may wait for the device, which takes the thread's record away. So each stretch asks for it.
    Tensor fault_record;
    const auto run_stretch = [&](std::size_t end) {
      if (stretches == stretches_.size()) stretches_.emplace_back();
      stretches_[stretches++].run(backend_, std::span(steps_).subspan(first, end - first),
                                  fault_record.defined() ? &fault_record : nullptr);
      first = end + 1;
      fault_record = Tensor();
    };
    const auto has_the_record = [&](const Recording& recording) {
      if (!recording.fault_record) return true;
      if (!fault_record.defined()) fault_record = backend_.fault_record();
      return recording.fault_record == address_of(fault_record);
    };

    for (std::size_t at = 0; at < steps_.size(); ++at) {
      const Step& step = steps_[at];
      if (step.state != Step::State::direct &&
          (step.state == Step::State::stale || work.has_changed(at) || !has_the_record(step.recording))) {
        plan(work, at, specialize);
        if (step.recording.fault_record) fault_record = backend_.fault_record();
      }
      if (step.state == Step::State::direct) {
        run_stretch(at);
        work.run_step(at);
      }
    }
    run_stretch(steps_.size());
  }

  void plan(const Work& work, std::size_t at, Specialize specialize) {
    Step& step = steps_[at];
    step.recording = {};  // First, so that the planner gets the same temporaries back.
    try {
      const diagnostics::SpecializeScope scope(specialize);
      const Recorder recorder(step.recording, storages_of(work));
      work.run_step(at);
      step.state = Step::State::fresh;
    } catch (const Recorder::Refusal&) {
      step = {Step::State::direct, {}};
    }
  }

  std::span<const Storage* const> storages_of(const Work& work) {
    if (!callers_.empty()) return callers_;
    for (const auto tensors : {work.reads, work.writes}) {
      for (const Tensor* tensor : tensors) {
        if (tensor != nullptr) callers_.push_back(state_of(*tensor).storage.get());
      }
    }
    std::ranges::sort(callers_);
    return callers_;
  }

  GpuBackend& backend_;
  std::vector<Step> steps_;
  std::vector<Stretch> stretches_;
  /// Nothing while a run is under way, and so after one that threw.
  std::optional<Policies> planned_under_;
  std::vector<const Storage*> callers_;  ///< Those of this run's tensors, sorted at the first need.
  int runs_ = 0;
};

}  // namespace

std::unique_ptr<Replay> GpuBackend::new_replay() {
  // Waiting after each launch tells which step an error comes from only if the steps run one by one.
  return waits_after_each_ ? Backend::new_replay() : std::make_unique<GpuReplay>(*this);
}

}  // namespace numcore::gpu
