// A program of scalar functions as kernels/portable/program.h takes it: as definitions, and as parameters.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "backend/fused.hpp"
#include "backend/gpu/planning.hpp"

namespace numcore::gpu {

/// The inputs are its operands from 1 on.
using ProgramNest = LoopNest<Fused::most_inputs + 1>;
/// How each input is read.
using Accesses = std::array<Access, Fused::most_inputs>;

/// A parameter block whose length depends on the program, filled from front to back.
class ProgramParameters {
 public:
  ProgramParameters() noexcept {}  // NOLINT(modernize-use-equals-default): the words are left undefined.

  template <class Member>
  ProgramParameters& add(const Member& member) {
    static_assert(sizeof(Member) % word_bytes == 0);
    constexpr std::size_t words = sizeof(Member) / word_bytes;
    std::memcpy(&words_.at(count_ + words - 1) - (words - 1), &member, sizeof(Member));
    count_ += words;
    return *this;
  }

  // A null operand gets zeros.
  ProgramParameters& add_addresses(std::span<const Tensor* const> operands);
  ProgramParameters& add_loops(const ProgramNest& nest, std::span<const Tensor* const> operands);

  [[nodiscard]] std::span<const std::byte> bytes() const { return std::as_bytes(std::span(words_).first(count_)); }

 private:
  static constexpr std::size_t word_bytes = sizeof(std::uint64_t);

  std::array<std::uint64_t, 4096 / word_bytes> words_;  ///< As many as CUDA passes to a kernel.
  std::size_t count_ = 0;
};

/// All that a kernel's source says of a program. It is written once and kept for good, since variants point into it.
class ProgramText {
 public:
  /// Thread-safe, and allocates nothing for a program that it has met before.
  [[nodiscard]] static const ProgramText& of(std::span<const Fused::Step> steps, std::span<const Tensor> inputs,
                                             const Accesses& accesses);

  ProgramText(std::span<const Fused::Step> steps, std::span<const Tensor> inputs, const Accesses& accesses);

  /// A variant of a generated kernel, with the definitions that all of those need. `other_dtypes` are the
  /// ones that the kernel uses outside the program.
  [[nodiscard]] Variant variant(const Kernel& kernel, std::size_t rank,
                                std::initializer_list<DType> other_dtypes = {}) const;
  /// The last member of a parameter block.
  void add_constants(ProgramParameters& parameters, std::span<const ElementBits> constants) const;

 private:
  struct ConstantWord {
    std::size_t constant;
    std::size_t word;

    friend bool operator==(const ConstantWord&, const ConstantWord&) = default;
  };

  /// Its position in the parameter block, where it is put at its first use.
  std::size_t place(ConstantWord word);

  std::string fetches_;
  std::string steps_;
  std::vector<ConstantWord> constant_words_;
  std::int64_t operands_;
  int compute_types_ = 0;
  bool uses_f64_;
  FunctionTier tier_ = FunctionTier::elementary;
};

/// How many packs of every input fit in this many registers: a power of two, from 1 to `most`.
[[nodiscard]] std::int64_t fetches_in(std::int64_t registers, std::span<const Tensor> inputs, std::int64_t vector,
                                      std::int64_t most);

/// The definitions of a generated kernel, a step to a line, and then its file.
[[nodiscard]] std::string readable_source(const Variant& variant);

}  // namespace numcore::gpu
