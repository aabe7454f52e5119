#include "kernel/trial.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "expression/parser.hpp"
#include "files.hpp"
#include "kernel/arguments.hpp"
#include "numcore/diagnostics.hpp"
#include "numcore/numcore.hpp"

namespace numcore::tool::kernel {
namespace {

std::vector<std::byte> bytes_of(const Tensor& x) {
  std::vector<std::byte> bytes(static_cast<std::size_t>(x.size()) * size_of(x.dtype()));
  x.copy_to(bytes, x.dtype());
  return bytes;
}

/// From "n / 4, 2" and the like, rounded up. Nothing is an extent that is not given.
Extent read_extent(const char* option, const std::string& word, const Variables& variables) {
  if (word.empty()) return {};
  const Value value = parse("[" + word + "]", variables).run();
  std::vector<std::int64_t> sides;
  for (const Value& side : value.get_if<List>() != nullptr ? *value.get_if<List>() : List()) {
    const auto* number = side.get_if<Scalar>();
    const double count = number != nullptr && !is_complex(number->dtype())
                             ? full({}, *number, {.dtype = f64, .device = Device()}).item<double>()
                             : -1;
    if (!(count >= 0 && count < 0x1p53)) fail(ErrorKind::value, option, ": ", describe(side), " is not a count");
    sides.push_back(static_cast<std::int64_t>(std::ceil(count)));
  }
  if (sides.empty() || sides.size() > 3) fail(ErrorKind::syntax, option, " takes one to three counts, as in 16,16");
  sides.resize(3, 1);
  return {sides[0], sides[1], sides[2]};
}

/// The defaults are those of PyTorch's `assert_close`, with two steps of an f8.
IsCloseOptions tolerances(const Request& request, DType dtype) {
  const std::map<DType, double> relative{{f8e5m2, 0.5}, {f8e4m3, 0.25}, {bf16, 1.6e-2}, {f16, 1e-3},
                                         {f32, 1.3e-6}, {c64, 1.3e-6},  {f64, 1e-7},    {c128, 1e-7}};
  const double rtol = relative.contains(dtype) ? relative.at(dtype) : 0;
  return {
      .rtol = request.rtol.value_or(rtol), .atol = request.atol.value_or(rtol > 1e-7 ? 1e-5 : rtol), .equal_nan = true};
}

Comparison compare(const Request& request, const std::string& name, const Tensor& got, const Value& expectation) {
  const auto* number = expectation.get_if<Scalar>();
  const Tensor given =
      number != nullptr
          ? full({}, *number, {.dtype = is_float(number->dtype()) ? f64 : number->dtype(), .device = Device()})
          : *expectation.get_if<Tensor>();
  if (given.rank() > 0 && given.shape() != got.shape()) {
    fail(ErrorKind::shape, "--expect: ", name, " has the shape ", got.shape(), ", and what is expected of it ",
         given.shape());
  }
  const Tensor a = reshape(got, -1);
  const Tensor b = reshape(broadcast_to(given, got.shape()), -1);
  Comparison comparison{.name = name, .elements = a.size()};
  if (a.size() == 0) return comparison;

  const IsCloseOptions options = tolerances(request, got.dtype());
  const bool is_exact = options.rtol == 0 && options.atol == 0 && !is_float(a.dtype()) && !is_complex(a.dtype());
  const Tensor differs = logical_not(is_exact ? a == b : isclose(astype(a, c128), astype(b, c128), options));
  const Tensor errors = abs(astype(a, c128) - astype(b, c128));
  comparison.mismatches = count_nonzero(differs).item<std::int64_t>();
  comparison.largest_error = max(where(isfinite(errors), errors, 0)).item<double>();
  if (comparison.mismatches > 0) {
    const auto at = argmax(differs).item<std::int64_t>();
    comparison.first_mismatch =
        text("the first is number ", at, ", which is ", to_string(a(at)), " and should be ", to_string(b(at)));
  }
  return comparison;
}

class Trial {
 public:
  Trial(const Request& request, const Kernel& kernel, Device device)
      : request_(request), kernel_(kernel), device_(device), arguments_(read_arguments(request)) {
    options_ = {.grid = read_extent("--grid", request.grid, arguments_.variables),
                .threads = read_extent("--threads", request.threads, arguments_.variables),
                .block = read_extent("--block", request.block, arguments_.variables),
                .shared_bytes = request.shared_bytes.empty()
                                    ? 0
                                    : read_extent("--shared", request.shared_bytes, arguments_.variables).x,
                .device = device};
  }

  void run(Report& report) {
    // A mistake in these should show before the kernel runs.
    std::vector<std::pair<std::string, Value>> expectations;
    for (const std::string& word : request_.expectations) {
      const auto [name, value] = split_assignment(word);
      expectations.emplace_back(output_named(name), read_value(value, arguments_.variables));
    }
    for (const std::string& word : request_.outputs) static_cast<void>(output_named(split_assignment(word).first));

    launch_guarded(report.faults);
    RunReport& run = report.run.emplace(RunReport{device_, kernel_.signature().name});
    for (const auto& [name, expected] : expectations)
      run.comparisons.push_back(compare(request_, name, tensors_.at(name).to(Device()), expected));
    std::vector<std::string> files;
    Tensors saved;
    for (const std::string& word : request_.outputs) {
      const auto [name, file] = split_assignment(word);
      files.push_back(file);
      saved.push_back(tensors_.at(name));
    }
    save_named(files, saved);
    if (request_.times && report.ok())
      run.timing = time_calls([&] { kernel_.launch_with(options_, packed_); }, device_);
  }

 private:
  [[nodiscard]] const std::string& output_named(const std::string& name) const {
    const auto found = std::ranges::find(arguments_.list, name, &Argument::name);
    if (found != arguments_.list.end() && found->use != TensorUse::read) return name;
    fail(ErrorKind::syntax, "'", name, "' is no output; mark one as out:", name, "=... or inout:", name, "=...");
  }

  void launch_guarded(std::vector<std::string>& faults) {
    diagnostics::MemoryGuard guard;
    const std::vector<KernelParameter>& parameters = kernel_.signature().parameters;
    for (const Argument& argument : arguments_.list) {
      const auto* host = argument.value.get_if<Tensor>();
      const auto namesake = std::ranges::find(parameters, argument.name, &KernelParameter::name);
      if (namesake != parameters.end() && namesake - parameters.begin() != std::ssize(packed_)) {
        fail(ErrorKind::value, argument.name, " is the kernel's parameter number ", namesake - parameters.begin() + 1,
             "; give the arguments in order");
      }
      if (host != nullptr && argument.use == TensorUse::read && packed_.size() < parameters.size() &&
          parameters[packed_.size()].kind == ParameterKind::bytes) {
        packed_.emplace_back(bytes_of(*host), ParameterKind::bytes);
        continue;
      }
      if (host == nullptr && argument.use != TensorUse::read)
        fail(ErrorKind::value, argument.name, ": an output must be a tensor");
      if (host == nullptr) {
        const bool is_extra = packed_.size() >= parameters.size();  // The launch will refuse it.
        packed_.push_back(
            is_extra ? KernelArgument(0)
                     : plain_argument(argument.name, *argument.value.get_if<Scalar>(), parameters[packed_.size()]));
        continue;
      }
      const Tensor dense = contiguous(*host);
      const Tensor x = argument.use == TensorUse::write ? empty_like(dense, {.device = device_}) : dense.to(device_);
      packed_.emplace_back(tensors_[argument.name] = x, argument.use);
      if (argument.use != TensorUse::read && !options_.grid.given && !options_.threads.given)
        options_.threads = x.size();
    }
    kernel_.launch_with(options_, packed_);
    synchronize(device_);
    for (const std::string& fault : guard.check()) faults.push_back(fault);
    for (const Argument& argument : arguments_.list) {
      if (tensors_.contains(argument.name)) check_use(argument, faults);
    }
  }

  void check_use(const Argument& argument, std::vector<std::string>& faults) const {
    const Tensor& x = tensors_.at(argument.name);
    const std::vector<std::byte> bytes = bytes_of(x);
    if (argument.use == TensorUse::read && bytes != bytes_of(*argument.value.get_if<Tensor>())) {
      faults.push_back(text(argument.name, ": the kernel changed this input; mark it inout: if it should"));
    }
    // No arithmetic gives the NaN that an output starts as. An integer's -1 could be a result.
    if (argument.use != TensorUse::write || !is_float(x.dtype()) || size_of(x.dtype()) < 4) return;
    const Tensor words = from_bytes(bytes, size_of(x.dtype()) == 4 ? i32 : i64, {-1}, {.device = Device()});
    if (const auto unwritten = count_nonzero(words == -1).item<std::int64_t>(); unwritten > 0) {
      faults.push_back(text(argument.name, ": ", unwritten, " of its ", x.size(), " elements were never written"));
    }
  }

  const Request& request_;
  const Kernel& kernel_;
  Device device_;
  Arguments arguments_;
  LaunchOptions options_;
  std::map<std::string, Tensor> tensors_;
  std::vector<KernelArgument> packed_;
};

}  // namespace

void run_trial(const Request& request, const Kernel& kernel, Device device, Report& report) {
  Trial(request, kernel, device).run(report);
}

}  // namespace numcore::tool::kernel
