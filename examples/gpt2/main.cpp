// Continues a prompt with GPT-2, taking the likeliest token each time.
//
//   gpt2 FOLDER [PROMPT] [--tokens N] [--device D] [--logits FILE] [--weights fp6|int8|int4]
//
// FOLDER holds model.safetensors and merges.txt of https://huggingface.co/openai-community/gpt2. The text goes to
// standard output and the speed to standard error. --logits saves those of the prompt's tokens, and --weights
// quantises the matrices.

#include <algorithm>
#include <charconv>
#include <chrono>
#include <exception>
#include <iostream>
#include <optional>
#include <span>

#include "model.hpp"
#include "tokenizer.hpp"

namespace nc = numcore;

namespace {

struct Settings {
  std::filesystem::path folder;
  std::string prompt = "Alan Turing theorized that computers would one day become";
  std::int64_t tokens = 50;
  std::string device;
  std::string logits_file;
  std::optional<nc::WeightFormat> format;
};

std::optional<Settings> read_settings(std::span<char*> words) {
  Settings settings;
  std::vector<std::string> plain;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string word = words[i];
    const std::string value = word.starts_with("--") && i + 1 < words.size() ? words[++i] : "";
    if (!word.starts_with("--")) {
      plain.push_back(word);
    } else if (word == "--tokens") {
      const auto [stop, error] = std::from_chars(value.data(), value.data() + value.size(), settings.tokens);
      if (error != std::errc() || *stop != '\0' || settings.tokens < 1) return std::nullopt;
    } else if (word == "--weights" && (value == "fp6" || value == "int8" || value == "int4")) {
      using enum nc::WeightFormat;
      settings.format = value == "fp6" ? fp6_e3m2 : value == "int8" ? int8 : int4;
    } else if ((word == "--device" || word == "--logits") && !value.empty()) {
      (word == "--device" ? settings.device : settings.logits_file) = value;
    } else {
      return std::nullopt;
    }
  }
  if (plain.empty() || plain.size() > 2) return std::nullopt;
  settings.folder = plain[0];
  if (plain.size() == 2) settings.prompt = plain[1];
  return settings;
}

void generate(const Settings& settings) {
  const nc::DeviceScope on(settings.device.empty() ? nc::current_device() : nc::Device(settings.device));
  const Tokenizer tokenizer(settings.folder / "merges.txt");
  Gpt2 model(settings.folder / "model.safetensors", settings.format);
  if (tokenizer.end_of_text() + 1 != model.vocabulary())
    throw std::runtime_error("merges.txt is not that of this model");
  std::vector<Token> prompt = tokenizer.encode(settings.prompt);
  if (prompt.empty()) prompt.push_back(tokenizer.end_of_text());
  if (settings.tokens > model.context() - std::ssize(prompt) + 1) {
    throw std::runtime_error("the model takes " + std::to_string(model.context()) +
                             " tokens in all, and the prompt has " + std::to_string(prompt.size()));
  }

  nc::Tensor features = model.advance(nc::tensor(prompt));
  if (!settings.logits_file.empty()) nc::io::save(settings.logits_file, model.logits(features));
  std::cout << settings.prompt;
  // The median step leaves out those that waited for a kernel to compile.
  std::vector<double> seconds;
  auto start = std::chrono::steady_clock::now();
  for (std::int64_t made = 1;; ++made) {
    const nc::Tensor next = nc::argmax(model.logits(features(nc::slice(-1, {}))), {.axis = 1});
    const auto token = next.item<Token>();
    const auto now = std::chrono::steady_clock::now();
    if (made > 1) seconds.push_back(std::chrono::duration<double>(now - start).count());
    start = now;
    if (token == tokenizer.end_of_text()) break;
    std::cout << tokenizer.decode(token) << std::flush;
    if (made == settings.tokens) break;
    features = model.advance(next);
  }
  std::cout << std::endl;
  if (seconds.empty()) return;
  std::ranges::sort(seconds);
  std::cerr << 1 / seconds[seconds.size() / 2] << " tokens a second on " << nc::current_device() << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const std::optional<Settings> settings = read_settings({argv, static_cast<std::size_t>(argc)});
  if (!settings) {
    std::cerr << "usage: gpt2 FOLDER [PROMPT] [--tokens N] [--device D] [--logits FILE] [--weights fp6|int8|int4]\n";
    return 2;
  }
  generate(*settings);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "gpt2: " << error.what() << '\n';
  return 1;
}
