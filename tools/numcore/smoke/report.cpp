#include "smoke/report.hpp"

#include <iomanip>
#include <ostream>

#include "table.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

/// One broken kernel can fail thousands of cases.
constexpr std::size_t most_failures_shown = 20;

std::size_t total(const Report& report, std::size_t Tally::*count) {
  std::size_t sum = 0;
  for (const DeviceReport& device : report.devices) {
    for (const Tally& tally : device.tallies) sum += tally.*count;
  }
  return sum;
}

std::string worst_text(const WorstError& worst) {
  if (worst.epsilons == 0) return "0";
  return text(std::fixed, std::setprecision(2), worst.epsilons, std::setprecision(0), " of ", worst.allowed, " in ",
              worst.title);
}

void print_failures(std::ostream& out, const std::vector<Failure>& failures) {
  for (std::size_t i = 0; i < std::min(failures.size(), most_failures_shown); ++i) {
    const Failure& failure = failures[i];
    out << "  FAILED " << failure.what << "\n    " << failure.fault << '\n';
    if (!failure.kernels.empty()) out << "    kernels: " << failure.kernels << '\n';
    out << "    repeat: " << failure.command << '\n';
  }
  if (failures.size() > most_failures_shown) {
    out << "  and " << failures.size() - most_failures_shown << " more failures, which --json lists\n";
  }
}

void print_device(std::ostream& out, const DeviceReport& report) {
  out << report.device << (report.name.empty() ? "" : ": ") << report.name << '\n';
  if (!report.tallies.empty()) {
    std::vector<Row> rows{{"", "primitive", "passed", "failed", "skipped", "worst error, in epsilons"}};
    for (const Tally& tally : report.tallies) {
      rows.push_back({"", text(to_string(tally.primitive)), text(tally.passed), text(tally.failed), text(tally.skipped),
                      worst_text(tally.worst)});
    }
    print_table(out, rows);
    std::vector<std::string> kernels;
    for (const auto& [kernel, count] : report.launches) kernels.push_back(text(kernel, ' ', count));
    out << "  launches in " << text(std::fixed, std::setprecision(1), report.seconds) << " s: " << join(kernels)
        << '\n';
  }
  for (const Skip& skip : report.skips) out << "  skipped " << skip.what << ": " << skip.reason << '\n';
  print_failures(out, report.failures);
  out << '\n';
}

}  // namespace

std::size_t Report::passed() const { return total(*this, &Tally::passed); }
std::size_t Report::skipped() const { return total(*this, &Tally::skipped); }

std::size_t Report::failed() const {
  std::size_t sum = 0;
  for (const DeviceReport& device : devices) sum += device.failures.size();
  return sum;
}

void print_report(std::ostream& out, const Report& report) {
  for (const DeviceReport& device : report.devices) print_device(out, device);
  out << report.passed() << " passed, " << report.failed() << " failed, " << report.skipped() << " skipped\n";
}

}  // namespace numcore::tool::smoke
