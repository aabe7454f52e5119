// GPT-2 (Radford and others, 2019), in any of its four sizes, with a cache of keys and values.
#pragma once

#include <cstdint>
#include <filesystem>
#include <numcore/numcore.hpp>
#include <optional>
#include <variant>
#include <vector>

class Gpt2 {
 public:
  /// Loads model.safetensors onto the current device. With a format, the matrices of the blocks are quantised.
  explicit Gpt2(const std::filesystem::path& weights, std::optional<numcore::WeightFormat> format = {});

  [[nodiscard]] std::int64_t vocabulary() const { return words_.shape()[0]; }
  /// The most tokens that it can take in all.
  [[nodiscard]] std::int64_t context() const { return positions_.shape()[0]; }

  /// Takes in a whole prompt, or after that one more token, and returns a row of features for each token.
  [[nodiscard]] numcore::Tensor advance(const numcore::Tensor& tokens);
  /// For each row of features, how likely each token is to come next.
  [[nodiscard]] numcore::Tensor logits(const numcore::Tensor& features) const;

 private:
  struct Affine {
    numcore::Tensor weight;
    numcore::Tensor bias;
  };

  struct Linear {
    std::variant<numcore::Tensor, numcore::QuantizedMatrix> weight;
    numcore::Tensor bias;
    bool has_gelu;

    [[nodiscard]] numcore::Tensor operator()(const numcore::Tensor& x,
                                             const std::optional<numcore::Tensor>& residual = {}) const;
  };

  struct Block {
    Affine attention_norm;
    Linear attention_in;
    Linear attention_out;
    Affine hidden_norm;
    Linear hidden_in;
    Linear hidden_out;
    numcore::Tensor cache;  ///< [keys or values, head, position, feature].
  };

  [[nodiscard]] numcore::Tensor attend(const Block& block, const numcore::Tensor& x) const;

  numcore::Tensor words_;
  numcore::Tensor positions_;
  std::vector<Block> blocks_;
  Affine final_norm_;
  std::int64_t length_ = 0;
};
