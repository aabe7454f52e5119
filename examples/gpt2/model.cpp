#include "model.hpp"

#include <string>

namespace nc = numcore;
namespace nn = numcore::nn;

namespace {

constexpr std::int64_t head_width = 64;

}  // namespace

Gpt2::Gpt2(const std::filesystem::path& weights) {
  const nc::io::Archive archive = nc::io::open_safetensors(weights);
  // A model that transformers has saved again has this before each name.
  const std::string prefix = archive.contains("transformer.wte.weight") ? "transformer." : "";
  const auto affine = [&](const std::string& name) {
    const nc::Tensor weight = archive.load(prefix + name + ".weight");
    // The file's matrices are [in, out], and nn::linear takes [out, in].
    return Affine{nc::transpose(weight), archive.load(prefix + name + ".bias")};
  };
  words_ = archive.load(prefix + "wte.weight");
  positions_ = archive.load(prefix + "wpe.weight");
  final_norm_ = affine("ln_f");
  for (std::string h = "h.0."; archive.contains(prefix + h + "ln_1.weight");
       h = "h." + std::to_string(blocks_.size()) + ".") {
    blocks_.push_back(
        {affine(h + "ln_1"), affine(h + "attn.c_attn"), affine(h + "attn.c_proj"), affine(h + "ln_2"),
         affine(h + "mlp.c_fc"), affine(h + "mlp.c_proj"),
         nc::empty({2, words_.shape()[1] / head_width, context(), head_width}, {.dtype = words_.dtype()})});
  }
}

nc::Tensor Gpt2::advance(const nc::Tensor& tokens) {
  const auto norm = [](const nc::Tensor& x, const Affine& by) {
    return nn::layer_norm(x, {.weight = by.weight, .bias = by.bias});
  };
  nc::Tensor x = nn::embedding(tokens, words_) + positions_(nc::slice(length_, length_ + tokens.size()));
  for (const Block& block : blocks_) {
    const nc::Tensor mixed = attend(block, norm(x, block.attention_norm));
    x = nn::linear(mixed, block.attention_out.weight, {.bias = block.attention_out.bias, .residual = x});
    const nc::Tensor hidden = nn::linear(norm(x, block.hidden_norm), block.hidden_in.weight,
                                         {.bias = block.hidden_in.bias, .activation = nn::Activation::gelu_tanh});
    x = nn::linear(hidden, block.hidden_out.weight, {.bias = block.hidden_out.bias, .residual = x});
  }
  length_ += tokens.size();
  return norm(x, final_norm_);
}

nc::Tensor Gpt2::attend(const Block& block, const nc::Tensor& x) const {
  const std::int64_t count = x.shape()[0];
  const nc::Tensor projected = nn::linear(x, block.attention_in.weight, {.bias = block.attention_in.bias});
  // [queries, keys or values, head, token, feature]
  const nc::Tensor parts = nc::transpose(nc::reshape(projected, {count, 3, -1, head_width}), {1, 2, 0, 3});
  const nc::Tensor known = block.cache(nc::ellipsis, nc::slice(0, length_ + count), nc::slice());
  known(nc::ellipsis, nc::slice(length_, {}), nc::slice()).assign(parts(nc::slice(1, 3)));
  // A token that follows the prompt may look at every one so far.
  const nc::Tensor mixed = nn::attention(parts(0), known(0), known(1), {.causal = length_ == 0});
  return nc::reshape(nc::swapaxes(mixed, 0, 1), x.shape());
}

nc::Tensor Gpt2::logits(const nc::Tensor& features) const { return nn::linear(features, words_); }
