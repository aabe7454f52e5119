// Expressions whose printed results must be NumPy's, as recorded by numpy/generate.py.

#include "support/command.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

TEST_CASE("numcore eval prints what NumPy printed") {
  const std::string prompt = ">>> ";
  const std::string transcript = read_bytes(fixture("numpy/transcript.txt"));
  int compared = 0;
  for (std::size_t start = transcript.find(prompt); start != std::string::npos;) {
    const std::size_t output = transcript.find('\n', start) + 1;
    const std::size_t next = transcript.find(prompt, output);
    const std::string expression = transcript.substr(start + prompt.size(), output - start - prompt.size());
    start = next;
    if (!supports(current_device(), f64) && (contains(expression, "f64") || contains(expression, "c128"))) continue;
    const Reply reply = run_numcore({"eval", "--", expression});
    INFO(expression, reply.err);
    CHECK(reply.out == transcript.substr(output, next - output));
    ++compared;
  }
  CHECK(compared > 40);
}

}  // namespace
}  // namespace numcore::test
