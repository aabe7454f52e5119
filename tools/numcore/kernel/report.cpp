#include "kernel/report.hpp"

#include <algorithm>
#include <ostream>

#include "table.hpp"
#include "text.hpp"

namespace numcore::tool::kernel {
namespace {

template <class T>
std::string cell(const std::optional<T>& value) {
  return value ? text(*value) : "-";
}

void print_error(std::ostream& stream, const Error& error) {
  stream << "numcore: " << to_string(error.kind()) << " error: " << error.what() << '\n';
}

void print_run(std::ostream& out, const RunReport& run) {
  out << "ran " << run.kernel << " on " << run.device << '\n';
  for (const Comparison& one : run.comparisons) {
    if (one.mismatches == 0) {
      out << one.name << ": all " << one.elements << " elements agree; the largest error is " << one.largest_error
          << '\n';
    } else {
      out << one.name << ": " << one.mismatches << " of " << one.elements << " elements differ; " << one.first_mismatch
          << '\n';
    }
  }
  if (run.timing) out << *run.timing << '\n';
}

}  // namespace

bool Report::ok() const {
  return !error && faults.empty() &&
         std::ranges::none_of(targets, [](const auto& one) { return one.error && !one.skipped; }) &&
         (!run || std::ranges::none_of(run->comparisons, &Comparison::mismatches));
}

void print_report(const Console& console, const Report& report) {
  std::vector<Row> rows{
      {"target", "kernel", "registers", "shared bytes", "stack bytes", "spill stores", "spill loads"}};
  for (const TargetReport& target : report.targets) {
    console.err << target.warnings;
    if (target.skipped) {
      rows.push_back({target.target, text("skipped: ", target.error->what())});
    } else if (target.error) {
      print_error(console.err, *target.error);
    }
    for (const KernelResources& one : target.kernels) {
      rows.push_back({target.target, one.kernel, cell(one.registers), text(one.shared_bytes), cell(one.stack_bytes),
                      cell(one.spill_store_bytes), cell(one.spill_load_bytes)});
    }
  }
  if (rows.size() > 1) print_table(console.out, rows);
  if (report.run) print_run(console.out, *report.run);
  for (const std::string& fault : report.faults) console.out << "fault: " << fault << '\n';
  if (report.error) print_error(console.err, *report.error);
}

}  // namespace numcore::tool::kernel
