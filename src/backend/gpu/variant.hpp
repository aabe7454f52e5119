// A kernel, and the definitions that it is compiled with.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "backend/gpu/driver.hpp"
#include "backend/primitives.hpp"

namespace numcore::gpu {

struct Kernel {
  const char* name;
  Primitive primitive;
  const char* file;
  std::uint32_t threads;
  std::size_t parameter_bytes;  ///< With all the loops that its block has room for,
  std::size_t loop_bytes;       ///< and of one of those.
};

/// Makes kernels known to the smoke test and to the warming of caches. Each family defines one of these at namespace
/// scope, from a list with static storage, and beside its launches, so that a static link keeps it.
class KernelFamily {
 public:
  explicit KernelFamily(std::span<const Kernel* const> kernels) noexcept;
  KernelFamily(const KernelFamily&) = delete;
  KernelFamily& operator=(const KernelFamily&) = delete;
  ~KernelFamily() = default;

  /// The kernels of every family, by primitive and then by source. Those that share a source share a parameter block.
  [[nodiscard]] static std::vector<const Kernel*> all();

 private:
  std::span<const Kernel* const> kernels_;
  const KernelFamily* earlier_;
};

/// How far a variant is specialised. Every level computes the same bits from the same parameter block.
enum class Level : std::uint8_t {
  general,   ///< Takes any case. A few of these, built ahead of time, cover every operation.
  selected,  ///< The same for one scalar function, which is far quicker to compile at run time.
  exact,     ///< Dtypes, access patterns and rank are constants.
};

/// The value of a definition: a number, or the name of a macro or function of the kernel sources.
struct Token {
  Token() = default;
  Token(std::int64_t value) : number(value) {}
  Token(int value) : number(value) {}
  Token(bool value) : number(value ? 1 : 0) {}
  Token(const char* literal) : text(literal) {}
  Token(DType dtype);

  const char* text = nullptr;
  std::int64_t number = 0;

  friend bool operator==(const Token&, const Token&) = default;
};

/// It is made anew for each launch, so it allocates nothing: names are literals, and are compared as pointers.
class Variant {
 public:
  explicit Variant(const Kernel& kernel) noexcept : kernel_(&kernel) {}

  /// Defines `name` from `level` on.
  Variant& define(Level level, const char* name, Token value) {
    definitions_.at(count_++) = {name, value, level};
    hash_ = (hash_ ^ (std::bit_cast<std::uintptr_t>(value.text) + static_cast<std::uint64_t>(value.number))) *
            0x100000001B3;
    return *this;
  }
  /// What every level needs.
  Variant& require(const char* name, Token value) { return define(Level::general, name, value); }
  /// What the kernel otherwise reads from its parameter block.
  Variant& hint(const char* name, Token value) { return define(Level::exact, name, value); }
  /// The hint of how many loops the parameter block holds.
  Variant& loops(std::size_t count) { return hint("LOOP_LIMIT", static_cast<std::int64_t>(count)); }

  [[nodiscard]] const Kernel& kernel() const noexcept { return *kernel_; }
  /// Whether there is an exact level at all.
  [[nodiscard]] bool has_hints() const noexcept {
    return std::ranges::any_of(definitions(), [](const Definition& one) { return one.level == Level::exact; });
  }
  [[nodiscard]] ProgramRequest request(Level level) const;

  [[nodiscard]] std::size_t hash() const noexcept { return hash_; }
  friend bool operator==(const Variant& a, const Variant& b) noexcept;

 private:
  struct Definition {
    const char* name = nullptr;
    Token value;
    Level level = Level::general;

    friend bool operator==(const Definition&, const Definition&) = default;
  };

  [[nodiscard]] std::span<const Definition> definitions() const noexcept { return {definitions_.data(), count_}; }

  const Kernel* kernel_;
  std::array<Definition, 20> definitions_;
  std::size_t count_ = 0;
  std::size_t hash_ = 0;
};

/// The request with this key, which says all that there is to a variant. There is none if the key does not start with
/// a built-in kernel's file, and a malformed definition is a `value` error.
[[nodiscard]] std::optional<ProgramRequest> request_named(std::string_view key);

/// Whether such a device has the arithmetic and the matrix units that the variant uses.
[[nodiscard]] bool suits(const ProgramRequest& request, const Capabilities& device);

}  // namespace numcore::gpu
