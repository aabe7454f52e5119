#include "smoke/smoke.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <mutex>
#include <ostream>
#include <set>

#include "listings.hpp"
#include "numcore/result.hpp"
#include "numcore/vendor.hpp"
#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

struct NumberedCase {
  std::size_t number;
  const Case* test;
};

/// The selected cases of one primitive.
struct Batch {
  diagnostics::Primitive primitive;
  std::vector<NumberedCase> cases;
};

bool is_selected(const Selection& selection, diagnostics::Primitive primitive, const NumberedCase& candidate) {
  const auto matches = [&](std::string_view name) {
    return fnmatch(selection.operation->c_str(), std::string(name).c_str(), 0) == 0;
  };
  return selection.number.value_or(candidate.number) == candidate.number &&
         (!selection.operation || matches(candidate.test->operation()) || matches(to_string(primitive))) &&
         (!selection.dtype || std::ranges::count(candidate.test->dtypes(), *selection.dtype) > 0);
}

std::vector<Batch> select(std::span<const Section> sections, const Selection& selection) {
  std::vector<Batch> batches;
  std::size_t number = 0;
  for (const Section& section : sections) {
    Batch batch{section.primitive, {}};
    for (const Case& test : section.cases.all()) {
      const NumberedCase candidate{++number, &test};
      if (is_selected(selection, section.primitive, candidate)) batch.cases.push_back(candidate);
    }
    if (!batch.cases.empty()) batches.push_back(std::move(batch));
  }
  if (batches.empty()) fail(ErrorKind::value, "smoke: none of the ", number, " cases matches --op, --dtype and --case");
  return batches;
}

std::string kernels_text(std::span<const diagnostics::Launch> launches) {
  std::set<std::string> kernels;
  for (const auto& [kernel, variant] : launches)
    kernels.insert(variant.empty() ? kernel : text(kernel, " (", variant, ')'));
  return join(kernels);
}

/// The positions below `count`, dealt from `hands` equal runs in turn. Neighbouring cases need the same kernel, so
/// threads that took them in order would all wait for one compilation.
std::vector<std::size_t> interleaved(std::size_t count, int hands) {
  const std::size_t run = (count + hands - 1) / hands;
  std::vector<std::size_t> order;
  for (std::size_t first = 0; first < run; ++first) {
    for (std::size_t position = first; position < count; position += run) order.push_back(position);
  }
  return order;
}

/// The cases of one device.
class DeviceRun {
 public:
  DeviceRun(Device device, const Console& console, DeviceReport& report)
      : scope_(device), device_(device), console_(console), report_(report) {}

  void run(Batch batch) {
    // The CPU has no specialized kernels, so those cases would only repeat their twins.
    if (device_.kind() == DeviceKind::cpu)
      std::erase_if(batch.cases, [](NumberedCase c) { return c.test->specialized; });
    // So would those for a vendor's library that is not there.
    std::erase_if(batch.cases, [&](NumberedCase c) { return c.test->by_vendor && !has_vendor_library(); });
    Tally& tally = report_.tallies.emplace_back(Tally{batch.primitive});
    const std::string label = text(device_, ' ', to_string(batch.primitive), ": ");
    if (!console_.interactive) console_.err << label << batch.cases.size() << " cases" << std::endl;
    tally.skipped = std::erase_if(batch.cases, [&](NumberedCase c) { return note_if_unsupported(*c.test); });
    const std::vector<Outcome> outcomes = run_all(batch.cases, label);
    for (std::size_t i = 0; i < outcomes.size(); ++i) count(batch.cases[i], outcomes[i], tally);
    show("");
  }

  /// Says which kernels cannot run here; and if `complete`, fails those that could and did not.
  void account_for_kernels(bool complete) {
    for (const auto& [dtype, count] : unsupported_) {
      report_.skips.push_back({text(count, " cases"), text("the device has no ", dtype)});
    }
    for (const diagnostics::KernelInfo& kernel : diagnostics::kernels(device_)) {
      if (!kernel.unavailable.empty()) {
        report_.skips.push_back({"the kernel " + kernel.name, kernel.unavailable});
      } else if (complete && !report_.launches.contains(kernel.name)) {
        report_.failures.push_back(
            {.what = "the kernel " + kernel.name, .fault = "no case launched it", .command = command()});
      }
    }
  }

 private:
  [[nodiscard]] bool has_vendor_library() const {
    return std::ranges::any_of(vendor_libraries(device_.kind()),
                               [](const VendorLibrary& library) { return library.problem.empty(); });
  }

  bool note_if_unsupported(const Case& test) {
    for (const DType dtype : test.dtypes()) {
      if (supports(device_, dtype)) continue;
      ++unsupported_[dtype];
      return true;
    }
    return false;
  }

  /// A GPU's cases spend their time in compilers and references, so they run side by side. The CPU's run one at a
  /// time, since a kernel that finds the pool busy would leave its parallel path untested.
  [[nodiscard]] std::vector<Outcome> run_all(std::span<const NumberedCase> cases, const std::string& label) const {
    constexpr int most_threads = 32;  // Each holds a case's arrays, in long double.
    const int threads = device_.kind() == DeviceKind::cpu ? 1 : std::min(diagnostics::thread_count(), most_threads);
    const std::vector<std::size_t> order = interleaved(cases.size(), threads);
    std::vector<Outcome> outcomes(cases.size());
    std::mutex mutex;
    std::size_t started = 0;
    std::size_t failed = 0;
    const auto work = [&] {
      const DeviceScope scope(device_);
      std::unique_lock lock(mutex);
      while (started < order.size()) {
        const std::size_t i = order[started++];
        // The number comes first, so that it is on the screen if a driver crashes or hangs.
        show(text(label, started, " of ", cases.size(), ", ", failed, " failed (--case ", cases[i].number, ')'));
        lock.unlock();
        outcomes[i] = run_case(*cases[i].test);
        lock.lock();
        if (!outcomes[i].comparison.fault.empty()) ++failed;
      }
    };
    std::vector<std::future<void>> helpers;
    for (int i = 1; i < std::min<std::ptrdiff_t>(threads, std::ssize(cases)); ++i) {
      helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& helper : helpers) helper.get();
    return outcomes;
  }

  void count(const NumberedCase& numbered, const Outcome& outcome, Tally& tally) {
    const Case& test = *numbered.test;
    for (const diagnostics::Launch& launch : outcome.launches) ++report_.launches[launch.kernel];
    const auto& [epsilons, fault] = outcome.comparison;
    if (!fault.empty()) {
      ++tally.failed;
      report_.failures.push_back(
          {test.title(), fault, kernels_text(outcome.launches), text(command(), " --case ", numbered.number)});
      return;
    }
    ++tally.passed;
    if (epsilons * tally.worst.allowed > tally.worst.epsilons * outcome.allowed_epsilons) {
      tally.worst = {epsilons, outcome.allowed_epsilons, test.title()};
    }
  }

  void show(const std::string& line) const {
    constexpr std::string_view clear_line = "\r\x1B[K";
    if (console_.interactive) console_.err << text(clear_line, line) << std::flush;
  }

  [[nodiscard]] std::string command() const { return text("numcore smoke --device ", device_); }

  DeviceScope scope_;
  Device device_;
  const Console& console_;
  DeviceReport& report_;
  std::map<DType, std::size_t> unsupported_;
};

DeviceReport run_device(const DeviceInfo& info, std::span<const Batch> batches, bool complete, const Console& console) {
  DeviceReport report{.device = to_string(info.device), .name = info.name};
  const auto start = std::chrono::steady_clock::now();
  const Result<void> ran = attempt([&] {
    DeviceRun run(info.device, console, report);
    for (const Batch& batch : batches) run.run(batch);
    run.account_for_kernels(complete);
  });
  if (!ran) {
    report.failures.push_back(
        {.what = "the device", .fault = ran.error().what(), .command = "numcore smoke --device " + report.device});
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

/// Every backend for "all"; otherwise one, with just the device that was named, which must exist.
std::vector<BackendInfo> chosen_backends(const std::string& name) {
  if (name == "all") return backends();
  const Device device(name);
  const DeviceScope must_open(device);
  BackendInfo backend = backend_info(device.kind());
  std::erase_if(backend.devices, [&](const DeviceInfo& info) { return info.device != device; });
  return {backend};
}

}  // namespace

Report run(const Selection& selection, const Console& console) {
  const std::vector<Section> sections = catalogue();
  const std::vector<Batch> batches = select(sections, selection);
  const bool complete = !selection.operation && !selection.dtype && !selection.number;
  Report report;
  for (const BackendInfo& backend : chosen_backends(selection.device)) {
    for (const DeviceInfo& info : backend.devices)
      report.devices.push_back(run_device(info, batches, complete, console));
    if (backend.devices.empty()) {
      report.devices.push_back({.device = text(to_string(backend.kind)), .skips = {{"the backend", backend.problem}}});
    }
  }
  for (const std::string_view name : complete ? unchecked_functions(sections) : std::vector<std::string_view>()) {
    DeviceReport& first = report.devices.front();
    first.failures.push_back({.what = text("the function ", name),
                              .fault = "it has no reference in tools/numcore/smoke/functions.cpp",
                              .command = "numcore smoke --device " + first.device});
  }
  return report;
}

}  // namespace numcore::tool::smoke
