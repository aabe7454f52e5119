// The smoke tester must catch a kernel that is broken on purpose.

#include <bit>

#include "backend/backend.hpp"
#include "support/command.hpp"
#include "support/support.hpp"

namespace numcore::test {

// The linker's --wrap sends calls of cpu::open() to the second of these, and the first to the real one.
std::unique_ptr<Backend> open_real_cpu() asm("__real__ZN7numcore3cpu4openEv");
std::unique_ptr<Backend> open_sabotaged_cpu() asm("__wrap__ZN7numcore3cpu4openEv");

namespace {

enum class Fault { none, slightly_off, skips_tail, writes_past_end, ignores_strides, idle_kernel, lacks_f64 };

Fault fault = Fault::none;

/// The CPU backend, with `fault` in its f32 maps.
class SabotagedBackend final : public Backend {
 public:
#define NUMCORE_RUN(Type) \
  void run(const Type& primitive) override { run_faultily(primitive); }
  NUMCORE_PRIMITIVES(NUMCORE_RUN)
#undef NUMCORE_RUN

  void run_faultily(const Map& map) {
    const bool affected = map.out.dtype() == f32 && map.out.is_contiguous();
    if (!affected) return real_->run(map);
    auto* last = std::bit_cast<std::uint32_t*>(address_of(map.out)) + map.out.size() - 1;
    const std::uint32_t unwritten = *last;
    real_->run(map);
    if (fault == Fault::slightly_off) *last += 12;
    if (fault == Fault::skips_tail && map.out.size() % 16 == 1) *last = unwritten;
    if (fault == Fault::writes_past_end) last[1] = 0;
  }

  void run_faultily(const Copy& copy) {
    if (fault != Fault::ignores_strides || copy.source.rank() != 2 || copy.source.strides()[1] != 2) {
      return real_->run(copy);
    }
    real_->run(Copy{strided_view(copy.source, copy.source.shape(), {copy.source.strides()[0], 1}), copy.out});
  }

  template <class Other>
  void run_faultily(const Other& primitive) {
    real_->run(primitive);
  }

  void upload(std::span<const std::byte> source, const Tensor& destination) override {
    real_->upload(source, destination);
  }
  void download(const Tensor& source, std::span<std::byte> destination) override {
    real_->download(source, destination);
  }
  void synchronize() override { real_->synchronize(); }
  std::shared_ptr<StreamState> default_stream() override { return real_->default_stream(); }
  std::shared_ptr<StreamState> new_stream() override { return real_->new_stream(); }
  Allocator& allocator() noexcept override { return real_->allocator(); }
  [[nodiscard]] bool supports(DType dtype) const noexcept override { return fault != Fault::lacks_f64 || dtype != f64; }

  [[nodiscard]] std::vector<diagnostics::KernelInfo> kernels() const override {
    std::vector<diagnostics::KernelInfo> all = real_->kernels();
    all.push_back({"exotic", Primitive::matmul, "it needs hardware from the future"});
    if (fault == Fault::idle_kernel) all.push_back({"idle", Primitive::scan});
    return all;
  }

 private:
  std::unique_ptr<Backend> real_ = open_real_cpu();
};

Reply smoke_with(Fault chosen, std::vector<std::string> options) {
  options.insert(options.begin(), {"smoke", "--device", "cpu"});
  fault = chosen;
  Reply reply = run_numcore(options);
  fault = Fault::none;
  return reply;
}

/// Checks that smoke fails with `symptom`, and that the command it prints fails only while the fault is there.
void check_caught(Fault chosen, const std::string& operation, const std::string& symptom) {
  CHECK(smoke_with(Fault::none, {"--op", operation, "--dtype", "f32"}).status == 0);
  const Reply reply = smoke_with(chosen, {"--op", operation, "--dtype", "f32"});
  INFO(reply.out);
  CHECK(reply.status == 1);
  CHECK(contains(reply.out, symptom));

  const std::string advice = "repeat: numcore smoke --device cpu --case ";
  REQUIRE(contains(reply.out, advice));
  const std::string number = std::to_string(std::stoi(reply.out.substr(reply.out.find(advice) + advice.size())));
  CHECK(smoke_with(chosen, {"--case", number}).out.ends_with("0 passed, 1 failed, 0 skipped\n"));
  CHECK(smoke_with(Fault::none, {"--case", number}).out.ends_with("1 passed, 0 failed, 0 skipped\n"));
}

TEST_CASE("smoke catches one element that is 12 steps off") {
  check_caught(Fault::slightly_off, "tanh", "epsilons off");
}
TEST_CASE("smoke catches a tail that is never written") { check_caught(Fault::skips_tail, "add", "nan, not"); }
TEST_CASE("smoke catches a write past the end") { check_caught(Fault::writes_past_end, "sqrt", "past the end"); }
TEST_CASE("smoke catches a stride that is ignored") { check_caught(Fault::ignores_strides, "concat", "strided"); }

TEST_CASE("a full run fails for a kernel that no case reaches, and skips one that cannot run") {
  const Reply reply = smoke_with(Fault::idle_kernel, {});
  INFO(reply.out);
  CHECK(reply.status == 1);
  CHECK(contains(reply.out, "FAILED the kernel idle\n    no case launched it"));
  CHECK(contains(reply.out, "skipped the kernel exotic: it needs hardware from the future"));
  CHECK(contains(reply.out, " passed, 1 failed"));
}

TEST_CASE("a dtype that the device lacks is skipped, with the reason") {
  const Reply reply = smoke_with(Fault::lacks_f64, {"--op", "tanh", "--dtype", "f64"});
  CHECK(reply.status == 0);
  CHECK(contains(reply.out, "the device has no f64"));
  CHECK(contains(reply.out, "\n0 passed, 0 failed, 7 skipped"));
}

}  // namespace

std::unique_ptr<Backend> open_sabotaged_cpu() { return std::make_unique<SabotagedBackend>(); }

}  // namespace numcore::test
