// `numcore kernel`. The cases that run a kernel need a GPU.

#include "support/command.hpp"
#include "support/only_on.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr const char* scale = R"(PARAMS(u64 x; u64 y; f32 a; u32 n;)
KERNEL(64) {
  if (global_id < u64(p.n + BEYOND)) AT(f32, TARGET, global_id) = p.a * AT(f32, p.x, global_id);
})";

struct Scale {
  ScratchFolder folder;
  std::string file = folder.write("scale.h", scale);

  [[nodiscard]] Reply run(const std::vector<std::string>& more, const std::string& beyond = "0",
                          const std::string& target = "p.y") const {
    std::vector<std::string> words{"kernel", file, "-DBEYOND=" + beyond, "-D", "TARGET=" + target};
    words.insert(words.end(), more.begin(), more.end());
    return run_numcore(words);
  }
};

TEST_CASE("kernel compiles for each target, and says which fail" * only_on_gpus()) {
  const Scale kernel;
  const Reply reply = kernel.run({"--json"});
  CHECK(reply.status == 0);
  CHECK(contains(reply.out, R"({"ok":true,"targets":[{"target":"sm_80")"));
  CHECK(contains(reply.out, R"({"target":"vulkan")"));
  const Reply broken = kernel.run({}, "nonsense");
  CHECK(broken.status == 1);
  CHECK((contains(broken.err, "scale.h(3)") || contains(broken.err, "scale.h:3")));
}

TEST_CASE("kernel runs, compares and saves" * only_on_gpus()) {
  const Scale kernel;
  const std::string saved = kernel.folder.path("y.npy");
  const Reply reply =
      kernel.run({"x=arange(n * 1.0)", "out:y=f32[n]", "a=2", "n=100", "--expect", "y=a * x", "-o", "y=" + saved});
  CHECK(reply.status == 0);
  CHECK(contains(reply.out, "y: all 100 elements agree"));
  CHECK(io::load_npy(saved)(99).item<float>() == 198);
  CHECK(kernel.run({"x=" + saved, "out:y=empty_like(x)", "a=1", "n=100", "--expect", "y=" + saved}).status == 0);

  const Reply unwritten =
      kernel.run({"x=f32[100]", "out:y=f32[100]", "a=2.5", "n=98", "--expect", "y=a * x", "--json"});
  CHECK(unwritten.status == 1);
  CHECK(contains(unwritten.out, R"("mismatches":2)"));
  CHECK(contains(unwritten.out, "the first is number 98, which is nan"));
}

TEST_CASE("kernel finds stray writes" * only_on_gpus()) {
  const Scale kernel;
  const std::vector<std::string> arguments{"x=f32[n]", "out:y=f32[n]", "a=2", "n=100"};
  const Reply beyond = kernel.run(arguments, "1");
  CHECK(beyond.status == 1);
  CHECK(contains(beyond.out, "fault: a write past the end of a 400-byte allocation"));
  CHECK(contains(kernel.run(arguments, "-3").out, "y: 3 of its 100 elements were never written"));
  CHECK(contains(kernel.run({"x=f32[n]", "out:y=f32[n]", "n=100", "a=2"}).err, "give the arguments in order"));
  CHECK(contains(kernel.run(arguments, "0", "p.x").out, "x: the kernel changed this input"));
}

TEST_CASE("kernel tells a wrong call from a failure") {
  const Scale kernel;
  CHECK(run_numcore({"kernel"}).status == 2);
  CHECK(run_numcore({"kernel", "scale.txt"}).status == 2);
  CHECK(run_numcore({"kernel", "absent.cu"}).status == 1);
  CHECK(contains(run_numcore({"kernel", "absent.cu", "--json"}).out, R"("error":"io")"));
  CHECK(kernel.run({"--arch", "sm_5"}).status == 2);
  if (current_device() == Device()) return;
  CHECK(kernel.run({"x"}).status == 2);
  CHECK(kernel.run({"x=f32[4]", "y=f32[4]", "a=1", "n=4", "--expect", "y=x"}).status == 2);
  CHECK(contains(kernel.run({"x=f32[m]"}).err, "x: "));
  CHECK(contains(kernel.run({"x=f32[4]", "out:y=f32[4]", "a=1", "n=0.5"}).err,
                 "n: the kernel's parameter does not take"));
  CHECK(contains(kernel.run({"x=f32[4]", "out:y=f32[4]"}).err, "takes 4 arguments"));
}

}  // namespace
}  // namespace numcore::test
