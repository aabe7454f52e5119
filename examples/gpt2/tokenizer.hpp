// GPT-2's byte-pair encoding (Sennrich, Haddow and Birch, 2016; Radford and others, 2019).
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

using Token = std::int64_t;

class Tokenizer {
 public:
  /// From merges.txt, which implies the whole vocabulary: the 256 bytes, a token for each merge, and the end of a text.
  explicit Tokenizer(const std::filesystem::path& merges);

  [[nodiscard]] std::vector<Token> encode(std::string_view text) const;
  [[nodiscard]] const std::string& decode(Token token) const { return texts_.at(static_cast<std::size_t>(token)); }
  [[nodiscard]] Token end_of_text() const { return std::ssize(texts_) - 1; }

 private:
  void encode_word(std::string_view word, std::vector<Token>& tokens) const;

  std::vector<std::string> texts_;
  std::map<char, Token> bytes_;
  std::map<std::pair<Token, Token>, Token> merges_;
};
