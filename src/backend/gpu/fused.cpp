// Launches for Fused: writing its program for kernels/portable/fused.h, or with no compiler at hand, a Map a step.

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"
#include "core/format.hpp"
#include "core/immortal.hpp"

namespace numcore::gpu {
namespace {

using FusedNest = LoopNest<Fused::most_inputs + 1>;

/// "F32" of "DTYPE_F32", and "PACKED" of "ACCESS_PACKED".
std::string_view suffix_of(const Token& token) {
  const std::string_view name = token.text;
  return name.substr(name.find('_') + 1);
}

void append(std::string& text, std::initializer_list<std::string_view> pieces) {
  for (const std::string_view piece : pieces) text += piece;
}

/// A variant refers to its kernel and its text, so those of each program are kept for good.
struct Generated {
  std::string fetches;
  std::string program;
  Kernel kernel;
};

const Generated& intern(Generated&& generated) {
  struct Table {
    std::mutex mutex;
    std::unordered_map<std::string, Generated> by_text;
  };
  Table& table = immortal<Table>();
  std::string key = generated.fetches + generated.program + std::to_string(generated.kernel.parameter_bytes);
  const std::scoped_lock lock(table.mutex);
  return table.by_text.try_emplace(std::move(key), std::move(generated)).first->second;
}

class FusedLaunch {
 public:
  explicit FusedLaunch(const Fused& fused)
      : fused_(fused),
        tensors_(fused.tensors()),
        operands_(fused.inputs.size() + 1),
        nest_(FusedNest(fused.out.shape(), tensors_).sorted_by(0)),
        vector_(vector_length(tensors_, nest_)),
        packs_(fused.out.size() / nest_.inner().extent * ceil_div(nest_.inner().extent, vector_)) {}

  void run(GpuBackend& backend) {
    std::string program = write_program();
    const std::vector<std::uint64_t> parameters = parameter_block();
    const Kernel kernel{"fused", Primitive::map, "portable/fused.h", 256, std::span(parameters).size_bytes(), 0};
    const Generated& generated = intern({write_fetches(), std::move(program), kernel});
    // Many operands keep enough loads in flight by themselves, and need the registers.
    const std::int64_t steps = operands_ > 4 ? 1 : packs_per_thread(vector_);

    Variant variant(generated.kernel);
    variant.require("EXACT", 1).require("VECTOR", vector_).require("STEPS", steps);
    variant.require("RANK", std::ssize(nest_.loops())).require("OPERANDS", std::ssize(fused_.inputs) + 1);
    variant.require("CONSTANT_WORDS", std::ssize(constant_words_)).require("COMPUTE_TYPES", compute_types_);
    variant.require("OUT_DTYPE", fused_.out.dtype()).require("OUT_ACCESS", access(0));
    variant.require("FETCHES", generated.fetches.c_str()).require("PROGRAM", generated.program.c_str());
    const Choice choice = backend.choose(variant, fused_.out.size());
    const auto groups = static_cast<std::uint32_t>(ceil_div(packs_, kernel.threads * steps));
    backend.submit(kernel.name, choice.key, std::span(tensors_).subspan(1), std::span(tensors_).first(1),
                   [&](const Footprint& footprint) {
                     backend.driver().launch(choice.program, {groups, kernel.threads,
                                                              std::as_bytes(std::span(parameters)).data(), footprint});
                   });
  }

 private:
  [[nodiscard]] Token access(std::size_t operand) const {
    return token_of(access_of(*tensors_[operand], nest_, operand, vector_));
  }

  [[nodiscard]] std::string describe_input(std::size_t operand) const {
    std::string text = std::to_string(operand);
    append(text, {",", suffix_of(tensors_[operand]->dtype()), ",", suffix_of(access(operand))});
    return text;
  }

  // The text has no spaces, which separate the definitions in a variant's key.
  [[nodiscard]] std::string write_fetches() const {
    std::string text = ";";
    for (std::size_t i = 1; i < operands_; ++i) append(text, {"FETCH(", describe_input(i), ")"});
    return text;
  }

  [[nodiscard]] std::string write_program() {
    std::string text;
    for (std::size_t at = 0; at < fused_.steps.size(); ++at) {
      const Fused::Step& step = fused_.steps[at];
      compute_types_ |= 1 << code_of(step.compute);
      append(text, {"STEP(", suffix_of(step.compute), ",v", std::to_string(at), ",", suffix_of(step.result), ",",
                    row_of(step.function).body, "("});
      for (const Fused::Value operand : step.used_operands()) write_argument(text, operand, step.compute);
      text.back() = ')';
      text += ')';
    }
    append(text, {"RESULT(v", std::to_string(fused_.steps.size() - 1), ")"});
    return text;
  }

  void write_argument(std::string& text, Fused::Value value, DType compute) {
    const std::string_view type = suffix_of(compute);
    if (value.source == Fused::Source::input) {
      append(text, {"INPUT(", type, ",", describe_input(value.index + 1), "),"});
    } else if (value.source == Fused::Source::step) {
      append(text, {"VALUE(", type, ",v", std::to_string(value.index), ",", suffix_of(fused_.steps[value.index].result),
                    "),"});
    } else {
      const auto& words = fused_.constants[value.index].words;
      const std::string low = std::to_string(constant_words_.size());
      constant_words_.insert(constant_words_.end(), words.begin(), words.begin() + (compute == c128 ? 2 : 1));
      append(text, {"NUMBER(", type, ",", low, ",", std::to_string(constant_words_.size() - 1), "),"});
    }
  }

  /// As `FusedParameters`.
  [[nodiscard]] std::vector<std::uint64_t> parameter_block() const {
    std::vector<std::uint64_t> words{static_cast<std::uint64_t>(packs_)};
    for (std::size_t i = 0; i < operands_; ++i) words.push_back(bits(address_of(*tensors_[i])));
    for (const auto& loop : nest_.loops()) {
      words.push_back(static_cast<std::uint64_t>(loop.extent));
      for (std::size_t i = 0; i < operands_; ++i) {
        words.push_back(static_cast<std::uint64_t>(loop.strides[i] * element_bytes(tensors_[i]->dtype())));
      }
    }
    words.insert(words.end(), constant_words_.begin(), constant_words_.end());
    return words;
  }

  const Fused& fused_;
  Fused::Tensors tensors_;
  std::size_t operands_;
  FusedNest nest_;
  std::int64_t vector_;
  std::int64_t packs_;
  std::vector<std::uint64_t> constant_words_;
  int compute_types_ = 0;
};

void run_unfused(GpuBackend& backend, const Fused& fused) {
  std::vector<std::size_t> last_reader(fused.steps.size());
  for (std::size_t at = 0; at < fused.steps.size(); ++at) {
    for (const auto [source, index] : fused.steps[at].used_operands()) {
      if (source == Fused::Source::step) last_reader[index] = at;
    }
  }
  std::vector<Tensor> results(fused.steps.size());
  for (std::size_t at = 0; at < fused.steps.size(); ++at) {
    const Fused::Step& step = fused.steps[at];
    results[at] =
        at + 1 == results.size() ? fused.out : allocate(backend, "elementwise", fused.out.shape(), step.result);
    Map map{step.function, step.compute, {}, results[at]};
    auto* input = map.inputs.begin();
    for (const auto [source, index] : step.used_operands()) {
      *input++ = source == Fused::Source::constant ? MapInput(fused.constants[index])
                 : source == Fused::Source::input  ? MapInput(&fused.inputs[index])
                                                   : MapInput(&results[index]);
    }
    backend.run(map);
    for (const auto [source, index] : step.used_operands()) {
      if (source == Fused::Source::step && last_reader[index] == at) results[index] = Tensor();
    }
  }
}

}  // namespace

bool can_fuse(const Driver& driver) {
  static const bool is_embedded_only = kernel_route() == KernelRoute::embedded;
  return !is_embedded_only && driver.can_compile();
}

void GpuBackend::run(const Fused& fused) {
  require_unforked();
  if (fused.steps.size() == 1 || !can_fuse(driver())) return run_unfused(*this, fused);
  FusedLaunch(fused).run(*this);
}

void GpuBackend::run(const FusedReduce& fused) {
  const Tensor terms = allocate(*this, "reduce", fused.shape, fused.term_dtype());
  run(fused.first_half(terms));
  run(fused.second_half(terms));
}

}  // namespace numcore::gpu
