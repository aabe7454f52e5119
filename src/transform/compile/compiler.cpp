// From a call's arguments to the plan for their signature.

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "core/log.hpp"
#include "numcore/compile.hpp"
#include "ops/draw.hpp"
#include "transform/compile/key.hpp"
#include "transform/compile/listing.hpp"
#include "transform/compile/passes.hpp"

namespace numcore::detail {
namespace {

using namespace compiler;

/// The tensors of a call, in groups whose memory overlaps. Each group is one buffer.
class Arguments {
 public:
  explicit Arguments(const Signature& signature)
      : tensors_(signature.tensors), members_(tensors_.size()), key_(signature.key) {
    find_groups();
    append(key_, current_device());
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      append(key_, members_[i].group, members_[i].offset);
      if (tensors_[i].defined()) append_layout(key_, tensors_[i]);
    }
  }

  [[nodiscard]] const std::string& key() const noexcept { return key_; }
  [[nodiscard]] std::span<const Anchor> anchors() const noexcept { return anchors_; }
  /// False where foreign memory overlaps under different storages, which one buffer cannot stand for.
  [[nodiscard]] bool can_be_traced() const noexcept { return can_be_traced_; }

  [[nodiscard]] Tensors placeholders(Trace& trace) const {
    std::vector<std::shared_ptr<Storage>> storages;
    for (std::size_t group = 0; group < anchors_.size(); ++group) {
      storages.push_back(trace.add_argument(anchors_[group].tensor.device(), sizes_[group]));
    }
    Tensors all;
    for (const Tensor& x : tensors_) {
      const auto [group, offset] = members_[all.size()];
      all.push_back(x.defined() ? make_tensor(storages[group], Address{} + offset, x.dtype(), x.shape(), x.strides())
                                : x);
    }
    return all;
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  struct Member {
    std::size_t group = none;
    std::int64_t offset = 0;
  };

  struct Range {
    std::tuple<DeviceKind, int> device;
    std::uint64_t begin;
    std::uint64_t end;
    std::size_t tensor;
  };

  [[nodiscard]] std::vector<Range> sorted_ranges() const {
    std::vector<Range> ranges;
    ranges.reserve(tensors_.size());
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      if (!tensors_[i].defined()) continue;
      const auto& x = state_of(tensors_[i]);
      if (x.storage->is_placeholder()) TensorAccess::throw_placeholder();
      const auto [lowest, highest] = x.contiguous ? OffsetRange{0, x.size - 1} : offset_range(x.shape, x.strides);
      const std::int64_t element = element_bytes(x.dtype);
      const std::uint64_t begin = bits(x.data + lowest * element);
      ranges.push_back({{x.device.kind(), x.device.index()}, begin, bits(x.data + (highest + 1) * element), i});
    }
    std::ranges::sort(ranges, {}, [](const Range& range) { return std::tie(range.device, range.begin); });
    return ranges;
  }

  // Groups are numbered by their first members, so that the key does not depend on addresses.
  void find_groups() {
    std::vector<Range> hulls;
    std::vector<std::size_t> hull_of(tensors_.size(), none);
    for (const Range& range : sorted_ranges()) {
      if (range.begin == range.end) continue;
      if (hulls.empty() || hulls.back().device != range.device || range.begin >= hulls.back().end)
        hulls.push_back(range);
      hulls.back().end = std::max(hulls.back().end, range.end);
      hull_of[range.tensor] = hulls.size() - 1;
    }
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      if (!tensors_[i].defined()) continue;
      const std::uint64_t first = bits(state_of(tensors_[i]).data);
      Range alone{{}, first, first, i};
      Range& hull = hull_of[i] != none ? hulls[hull_of[i]] : alone;
      const auto offset = static_cast<std::int64_t>(first - hull.begin);
      if (members_[hull.tensor].group == none) {
        hull.tensor = i;
        members_[i].group = anchors_.size();
        anchors_.push_back({tensors_[i], -offset});
        sizes_.push_back(hull.end - hull.begin);
      }
      members_[i] = {members_[hull.tensor].group, offset};
      can_be_traced_ = can_be_traced_ && tensors_[i].shares_storage(tensors_[hull.tensor]);
    }
  }

  const Tensors& tensors_;
  std::vector<Member> members_;
  std::vector<Anchor> anchors_;
  std::vector<std::size_t> sizes_;
  std::string key_;
  bool can_be_traced_ = true;
};

struct Entry {
  std::unique_ptr<Plan> plan;
  std::shared_ptr<const void> form;
  std::vector<random::Generator> generators;  ///< Held so that no other takes an address that is in the key.
  std::size_t traced_steps = 0;
  std::uint64_t last_use = 0;
};

std::shared_ptr<Entry> new_entry(const Signature& signature, const Arguments& arguments, const Compiler::Body& body) {
  auto trace = std::make_unique<Trace>();
  Outcome outcome = [&] {
    const TracerScope tracing(trace.get());
    return body(arguments.placeholders(*trace));
  }();
  trace->finish(std::move(outcome.tensors), outcome.generators);
  const std::size_t traced_steps = trace->instructions.size();
  drop_repeated_work(*trace);
  drop_dead_work(*trace);
  fuse(*trace);
  auto entry = std::make_shared<Entry>(
      Entry{std::make_unique<Plan>(std::move(trace)), std::move(outcome.form), signature.generators, traced_steps});
  if (log_level() <= LogLevel::debug)
    log(LogLevel::debug, "compile: {}", listing_of(*entry->plan, traced_steps, false));
  return entry;
}

}  // namespace

struct Compiler::State {
  std::shared_ptr<Entry> find(const Signature& signature, const Arguments& arguments, const Body& body) {
    {
      const std::scoped_lock lock(mutex);
      const auto found = entries.find(arguments.key());
      if (found != entries.end()) {
        found->second->last_use = ++clock;
        return found->second;
      }
    }
    // Not under the lock: the function is the user's, and may take its time or call this one.
    std::shared_ptr<Entry> entry = new_entry(signature, arguments, body);
    std::shared_ptr<Entry> evicted;
    {
      const std::scoped_lock lock(mutex);
      entry->last_use = ++clock;
      entries.try_emplace(arguments.key(), entry);
      if (entries.size() <= max_signatures) return entry;
      evicted =
          entries.extract(std::ranges::min_element(entries, {}, [](const auto& one) { return one.second->last_use; }))
              .mapped();
      if (std::exchange(has_warned, true)) return entry;
    }
    log(LogLevel::warn,
        "compile: one function has been traced for over {} signatures; pass numbers that vary as tensors, and pad "
        "shapes that vary",
        max_signatures);
    return entry;
  }

  std::size_t max_signatures = 0;
  ForkSafeMutex mutex;
  std::unordered_map<std::string, std::shared_ptr<Entry>> entries;
  std::uint64_t clock = 0;
  bool has_warned = false;
};

void Signature::add(const random::Generator& generator) {
  generators.push_back(generator);
  append(key, identity_of(generator).lock().get());
}

Tensor Signature::tensor_for(const Scalar& number) const {
  // Never a narrow float, in which a rate of 1e-8 is 0 and a decay of 0.999 is 1.
  const auto is_double = [](const Tensor& x) { return x.defined() && part_type(x.dtype()) == f64; };
  const auto is_inexact = [](const Tensor& x) { return x.defined() && kind_of(x.dtype()) >= NumberKind::real; };
  auto model = std::ranges::find_if(tensors, is_inexact);
  if (model == tensors.end()) model = std::ranges::find_if(tensors, &Tensor::defined);
  return new_filled("compile", {}, number, std::ranges::any_of(tensors, is_double) ? f64 : f32,
                    model != tensors.end() ? model->device() : current_device());
}

Compiler::Compiler(const CompileOptions& options) : state_(std::make_shared<State>()) {
  if (options.max_signatures < 1)
    fail(ErrorKind::value, "compile: max_signatures must be at least 1, not {}", options.max_signatures);
  state_->max_signatures = static_cast<std::size_t>(options.max_signatures);
}

std::optional<Outcome> Compiler::call(const Signature& signature, const Body& body) const {
  // An enclosing transform has to see the function itself, with its custom rules and stopped gradients.
  if (transforms.innermost != nullptr || transforms.tracer != nullptr || transforms.draws != nullptr)
    return std::nullopt;
  const Arguments arguments(signature);
  if (!arguments.can_be_traced()) return std::nullopt;
  const std::shared_ptr<Entry> entry = state_->find(signature, arguments, body);
  if (!entry->plan->accepts(arguments.anchors())) return std::nullopt;
  return Outcome{entry->plan->run(arguments.anchors()), entry->form};
}

std::string Compiler::describe(const Signature& signature, const Body& body, bool with_source) const {
  const Untraced alone;
  const std::shared_ptr<Entry> entry = state_->find(signature, Arguments(signature), body);
  return listing_of(*entry->plan, entry->traced_steps, with_source);
}

}  // namespace numcore::detail
