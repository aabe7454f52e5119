#include "tokenizer.hpp"

#include <clocale>
#include <cwchar>
#include <cwctype>
#include <fstream>
#include <stdexcept>

namespace {

enum class Kind : std::uint8_t { letter, digit, space, other, end };

struct Character {
  Kind kind;
  std::size_t size;
};

/// The first character of UTF-8 text. The C library's classes stand in for Unicode's, from which a few differ.
Character first_of(std::string_view text) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (text.empty()) return {Kind::end, 0};
  const locale_t outer = uselocale(unicode);
  wchar_t code = 0;
  std::mbstate_t state{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it has a state of its own
  const std::size_t size = std::mbrtowc(&code, text.data(), text.size(), &state);
  const Kind kind = std::iswdigit(code) != 0   ? Kind::digit
                    : std::iswalpha(code) != 0 ? Kind::letter
                    : std::iswspace(code) != 0 ? Kind::space
                                               : Kind::other;
  uselocale(outer);
  return size >= 1 && size <= 4 ? Character{kind, size} : Character{Kind::other, 1};
}

/// A word is a contraction, or a run of one kind of character after at most one space.
std::size_t word_length(std::string_view text) {
  for (const std::string_view ending : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
    if (text.starts_with(ending)) return ending.size();
  }
  std::size_t length = text.starts_with(' ') && first_of(text.substr(1)).kind != Kind::space ? 1 : 0;
  const Kind kind = first_of(text.substr(length)).kind;
  std::size_t before_last = 0;
  for (Character next = first_of(text.substr(length)); next.kind == kind && next.size > 0;
       next = first_of(text.substr(length))) {
    before_last = std::exchange(length, length + next.size);
  }
  // A run of spaces leaves its last to the word that follows.
  return kind == Kind::space && length < text.size() && before_last > 0 ? before_last : length;
}

/// Two bytes hold any of the characters that stand for bytes.
std::string utf8_of(int code) {
  if (code < 0x80) return {static_cast<char>(code)};
  return {static_cast<char>(0xC0 | code >> 6), static_cast<char>(0x80 | (code & 0x3F))};
}

}  // namespace

Tokenizer::Tokenizer(const std::filesystem::path& merges) {
  // The file spells a byte that is not printable as a character from 256 on. The printable ones are numbered first.
  std::map<std::string, Token> by_spelling;
  int stand_in = 256;
  for (const bool printable : {true, false}) {
    for (int byte = 0; byte < 256; ++byte) {
      if (((byte > ' ' && byte < 127) || (byte > 160 && byte != 173)) != printable) continue;
      bytes_[static_cast<char>(byte)] = by_spelling[utf8_of(printable ? byte : stand_in++)] = std::ssize(texts_);
      texts_.emplace_back(1, static_cast<char>(byte));
    }
  }

  std::ifstream file(merges);
  std::string version;
  if (!std::getline(file, version)) throw std::runtime_error("cannot read " + merges.string());
  for (std::string left, right; file >> left >> right;) {
    if (!by_spelling.contains(left) || !by_spelling.contains(right))
      throw std::runtime_error(merges.string() + " merges a token that it has not made");
    const std::pair parts(by_spelling[left], by_spelling[right]);
    merges_[parts] = by_spelling[left + right] = std::ssize(texts_);
    texts_.push_back(decode(parts.first) + decode(parts.second));
  }
  texts_.emplace_back("<|endoftext|>");
}

std::vector<Token> Tokenizer::encode(std::string_view text) const {
  std::vector<Token> tokens;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    const std::size_t special = text.find(decode(end_of_text()));
    length = special == 0 ? decode(end_of_text()).size() : word_length(text.substr(0, special));
    special == 0 ? tokens.push_back(end_of_text()) : encode_word(text.substr(0, length), tokens);
  }
  return tokens;
}

/// Merges neighbours for as long as any can merge, the pair with the lowest token first.
void Tokenizer::encode_word(std::string_view word, std::vector<Token>& tokens) const {
  std::vector<Token> parts;
  for (const char byte : word) parts.push_back(bytes_.at(byte));
  for (;;) {
    std::pair<Token, std::size_t> best{end_of_text(), 0};
    for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
      if (const auto merge = merges_.find({parts[i], parts[i + 1]}); merge != merges_.end())
        best = std::min(best, {merge->second, i});
    }
    if (best.first == end_of_text()) break;
    parts[best.second] = best.first;
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(best.second) + 1);
  }
  tokens.insert(tokens.end(), parts.begin(), parts.end());
}
