#include "model.hpp"

#include <string>

namespace nc = numcore;
namespace nn = numcore::nn;

namespace {

constexpr std::int64_t head_width = 64;

}  // namespace

Gpt2::Gpt2(const std::filesystem::path& weights, std::optional<nc::WeightFormat> format) {
  const nc::io::Archive archive = nc::io::open_safetensors(weights);
  // A model that transformers has saved again has this before each name.
  const std::string prefix = archive.contains("transformer.wte.weight") ? "transformer." : "";
  const auto affine = [&](const std::string& name) {
    return Affine{archive.load(prefix + name + ".weight"), archive.load(prefix + name + ".bias")};
  };
  const auto linear = [&](const std::string& name) {
    const Affine stored = affine(name);
    // The file's matrices are [in, out], and numcore takes [out, in].
    Linear layer{nc::transpose(stored.weight), stored.bias, name.ends_with("c_fc")};
    if (format) layer.weight = nc::quantize(nc::transpose(stored.weight), *format);
    return layer;
  };
  words_ = archive.load(prefix + "wte.weight");
  positions_ = archive.load(prefix + "wpe.weight");
  final_norm_ = affine("ln_f");
  for (std::string h = "h.0."; archive.contains(prefix + h + "ln_1.weight");
       h = "h." + std::to_string(blocks_.size()) + ".") {
    blocks_.push_back(
        {affine(h + "ln_1"), linear(h + "attn.c_attn"), linear(h + "attn.c_proj"), affine(h + "ln_2"),
         linear(h + "mlp.c_fc"), linear(h + "mlp.c_proj"),
         nc::empty({2, words_.shape()[1] / head_width, context(), head_width}, {.dtype = words_.dtype()})});
  }
}

nc::Tensor Gpt2::Linear::operator()(const nc::Tensor& x, const std::optional<nc::Tensor>& residual) const {
  if (const auto* dense = std::get_if<nc::Tensor>(&weight)) {
    const nn::Activation activation = has_gelu ? nn::Activation::gelu_tanh : nn::Activation::none;
    return nn::linear(x, *dense, {.bias = bias, .activation = activation, .residual = residual});
  }
  nc::Tensor y = nc::quantized_matmul(x, std::get<nc::QuantizedMatrix>(weight)) + bias;
  if (has_gelu) y = nn::gelu(y, {.approximate = nn::Approximation::tanh});
  return residual ? y + *residual : y;
}

nc::Tensor Gpt2::advance(const nc::Tensor& tokens) {
  const auto norm = [](const nc::Tensor& x, const Affine& by) {
    return nn::layer_norm(x, {.weight = by.weight, .bias = by.bias});
  };
  nc::Tensor x = nn::embedding(tokens, words_) + positions_(nc::slice(length_, length_ + tokens.size()));
  for (const Block& block : blocks_) {
    x = block.attention_out(attend(block, norm(x, block.attention_norm)), x);
    x = block.hidden_out(block.hidden_in(norm(x, block.hidden_norm)), x);
  }
  length_ += tokens.size();
  return norm(x, final_norm_);
}

nc::Tensor Gpt2::attend(const Block& block, const nc::Tensor& x) const {
  const std::int64_t count = x.shape()[0];
  const nc::Tensor projected = block.attention_in(x);
  // [queries, keys or values, head, token, feature]
  const nc::Tensor parts = nc::transpose(nc::reshape(projected, {count, 3, -1, head_width}), {1, 2, 0, 3});
  const nc::Tensor known = block.cache(nc::ellipsis, nc::slice(0, length_ + count), nc::slice());
  known(nc::ellipsis, nc::slice(length_, {}), nc::slice()).assign(parts(nc::slice(1, 3)));
  // A token that follows the prompt may look at every one so far.
  const nc::Tensor mixed = nn::attention(parts(0), known(0), known(1), {.causal = length_ == 0});
  return nc::reshape(nc::swapaxes(mixed, 0, 1), x.shape());
}

nc::Tensor Gpt2::logits(const nc::Tensor& features) const { return nn::linear(features, words_); }
