// The GPT-2 example, on a tiny model of random weights. examples/gpt2/compare.py checks it on the published ones.

#include "model.hpp"
#include "support/support.hpp"
#include "tokenizer.hpp"

namespace numcore::test {
namespace {

io::NamedTensors random_weights() {
  constexpr int width = 128;
  const random::Generator g(5);
  io::NamedTensors weights;
  const auto add = [&](const std::string& name, const Shape& shape) {
    weights[name + ".weight"] = random::normal(g, shape, {.mean = shape.size() == 1 ? 1 : 0, .stddev = 0.1});
    weights[name + ".bias"] = random::normal(g, shape[-1], {.stddev = 0.1});
  };
  add("wte", {40, width});
  add("wpe", {16, width});
  add("ln_f", {width});
  for (const std::string h : {"h.0.", "h.1."}) {
    add(h + "ln_1", {width});
    add(h + "attn.c_attn", {width, 3 * width});
    add(h + "attn.c_proj", {width, width});
    add(h + "ln_2", {width});
    add(h + "mlp.c_fc", {width, 4 * width});
    add(h + "mlp.c_proj", {4 * width, width});
  }
  return weights;
}

TEST_CASE("tokens one at a time through the cache give the logits of the whole prompt") {
  const ScratchFolder folder;
  io::save_safetensors(folder.path("model.safetensors"), random_weights());
  Gpt2 whole(folder.path("model.safetensors"));
  Gpt2 stepwise(folder.path("model.safetensors"));
  const Tensor tokens = tensor({3, 39, 0, 7, 7, 21, 12});
  const Tensor expected = whole.logits(whole.advance(tokens));
  std::vector<Tensor> rows{stepwise.advance(tokens(slice(0, 3)))};
  for (int i = 3; i < 7; ++i) rows.push_back(stepwise.advance(tokens(slice(i, i + 1))));
  CHECK(max(abs(stepwise.logits(concat(rows)) - expected)).item<float>() < 1e-4);
  CHECK(max(abs(expected(3) - expected(4))).item<float>() > 0.1);
}

TEST_CASE("quantised weights move the logits less, the more bits they have") {
  const ScratchFolder folder;
  io::save_safetensors(folder.path("model.safetensors"), random_weights());
  const auto logits_with = [&](std::optional<WeightFormat> format) {
    Gpt2 model(folder.path("model.safetensors"), format);
    return model.logits(model.advance(tensor({3, 39, 0, 7})));
  };
  const Tensor expected = logits_with({});
  const auto error_with = [&](WeightFormat format) {
    return (linalg::norm(logits_with(format) - expected) / linalg::norm(expected)).item<double>();
  };
  // Each is within a few of its format's steps.
  const double eight_bits = error_with(WeightFormat::int8);
  const double four_bits = error_with(WeightFormat::int4);
  CHECK((0 < eight_bits && eight_bits < 3.0 / 127));
  CHECK((eight_bits < four_bits && four_bits < 3.0 / 7));
}

TEST_CASE("the tokenizer merges inside words, the earliest merge first") {
  const ScratchFolder folder;
  const Tokenizer tokenizer(folder.write("merges.txt", "#version: 0.2\nb c\na b\n\xC4\xA0 a\n\xC4\xA0\x61 bc\n' s\n"));
  // The printable bytes are numbered from "!", and a space is 220.
  CHECK(tokenizer.encode("abc  abc's") == std::vector<Token>{'a' - '!', 256, 220, 259, 260});
  CHECK(tokenizer.decode(259) == " abc");
  CHECK(tokenizer.encode("!<|endoftext|>!") == std::vector<Token>{0, 261, 0});
  std::string decoded;
  for (const Token token : tokenizer.encode("Zürich…\n\n \xFF 12 ")) decoded += tokenizer.decode(token);
  CHECK(decoded == "Zürich…\n\n \xFF 12 ");
}

}  // namespace
}  // namespace numcore::test
