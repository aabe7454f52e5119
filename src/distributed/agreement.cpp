#include "distributed/agreement.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "core/format.hpp"

namespace numcore::distributed::detail {
namespace {

/// Folds each word in with the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
class Hash {
 public:
  template <class Word>
  void add(Word word) noexcept {
    state_ += 0x9e37'79b9'7f4a'7c15 ^ static_cast<std::uint64_t>(word);
    state_ = (state_ ^ (state_ >> 30)) * 0xbf58'476d'1ce4'e5b9;
    state_ = (state_ ^ (state_ >> 27)) * 0x94d0'49bb'1331'11eb;
    state_ ^= state_ >> 31;
  }

  [[nodiscard]] std::int64_t value() const noexcept { return static_cast<std::int64_t>(state_); }

 private:
  std::uint64_t state_ = 0;
};

/// What the ranks' tensors must have in common.
struct Form {
  bool is_defined = false;
  DeviceKind device = {};
  DType dtype = {};
  Shape shape = {};
};

Form form_of(const Tensor& x) { return x.defined() ? Form{true, x.device().kind(), x.dtype(), x.shape()} : Form{}; }

std::int64_t hash_of(const Call& call) {
  Hash hash;
  for (const char letter : call.operation) hash.add(static_cast<unsigned char>(letter));
  hash.add(call.reduction.value_or(Reduction::sum));
  hash.add(call.root.value_or(0));
  hash.add(call.bucket_bytes.value_or(0));
  hash.add(call.origin.value_or(0));
  for (const Tensor& x : call.tensors) {
    const Form form = form_of(x);
    hash.add(form.is_defined);
    hash.add(form.device);
    hash.add(form.dtype);
    hash.add(form.shape.size());
    for (const std::int64_t extent : form.shape) hash.add(extent);
  }
  return hash.value();
}

std::string name_of(Reduction reduction) {
  constexpr std::array names{"sum", "mean", "prod", "max", "min"};
  const auto number = static_cast<std::size_t>(reduction);
  return number < names.size() ? names[number] : format("number {}", number);
}

/// Text that ends in a zero, in a form that can be sent.
using Line = std::array<char, 128>;

/// All of a call but its tensors' forms.
Line describe(const Call& call) {
  std::string text(call.operation);
  if (call.reduction) text += format(" by {}", name_of(*call.reduction));
  if (call.root) text += format(" with root {}", *call.root);
  if (call.bucket_bytes) text += format(" of {} tensors in buckets of {} B", call.tensors.size(), *call.bucket_bytes);
  if (call.origin) text += format(" through call {}", *call.origin);
  Line line{};
  text.copy(line.data(), line.size() - 1);
  return line;
}

/// Fails unless `property` gives the same for each rank's entry.
template <class Entry, class Property>
void require_same(ErrorKind kind, std::string_view complaint, const std::vector<Entry>& all, const Property& property) {
  const auto differs = [&](const Entry& entry) { return property(entry) != property(all.front()); };
  const auto odd = std::ranges::find_if(all, differs);
  if (odd == all.end()) return;
  fail(kind, "{}: {} on rank 0 and {} on rank {}", complaint, property(all.front()), property(*odd), odd - all.begin());
}

}  // namespace

void require_agreement(Channel& channel, const Call& call) {
  if (channel.is_unanimous(call.operation, hash_of(call))) return;

  require_same(ErrorKind::value, format("{}: the ranks make different calls", call.operation),
               channel.gather(describe(call)), [](const Line& line) { return std::string_view(line.data()); });
  for (std::size_t i = 0; i < call.tensors.size(); ++i) {
    const std::vector<Form> forms = channel.gather(form_of(call.tensors[i]));
    const std::string differ =
        format("{}: the ranks differ in {}", call.operation, call.tensors.size() > 1 ? format("tensor {}'s ", i) : "");
    require_same(ErrorKind::value, differ + "being defined", forms,
                 [](const Form& form) { return std::string_view(form.is_defined ? "defined" : "undefined"); });
    require_same(ErrorKind::device, differ + "kind of device", forms, [](const Form& form) { return form.device; });
    require_same(ErrorKind::dtype, differ + "dtype", forms, [](const Form& form) { return form.dtype; });
    require_same(ErrorKind::shape, differ + "shape", forms, [](const Form& form) { return form.shape; });
  }
}

}  // namespace numcore::distributed::detail
