// The report of `numcore kernel` as JSON.

#include <nlohmann/json.hpp>

#include "kernel/report.hpp"

namespace numcore::tool::kernel {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

void add_error(Json& object, const std::optional<Error>& error) {
  if (error) object.update({{"error", to_string(error->kind())}, {"message", error->what()}});
}

Json target_object(const TargetReport& target) {
  Json kernels = Json::array();
  for (const KernelResources& one : target.kernels) {
    kernels.push_back({{"name", one.kernel},
                       {"registers", or_null(one.registers)},
                       {"shared_bytes", one.shared_bytes},
                       {"stack_bytes", or_null(one.stack_bytes)},
                       {"spill_store_bytes", or_null(one.spill_store_bytes)},
                       {"spill_load_bytes", or_null(one.spill_load_bytes)}});
  }
  Json object{
      {"target", target.target}, {"skipped", target.skipped}, {"kernels", kernels}, {"warnings", target.warnings}};
  add_error(object, target.error);
  return object;
}

Json run_object(const RunReport& run) {
  Json comparisons = Json::array();
  for (const Comparison& one : run.comparisons) {
    comparisons.push_back({{"name", one.name},
                           {"elements", one.elements},
                           {"mismatches", one.mismatches},
                           {"largest_error", one.largest_error},
                           {"first_mismatch", one.first_mismatch}});
  }
  return {{"device", to_string(run.device)},
          {"kernel", run.kernel},
          {"comparisons", comparisons},
          {"seconds", run.timing ? Json(run.timing->median) : Json()}};
}

}  // namespace

std::string to_json(const Report& report) {
  Json targets = Json::array();
  for (const TargetReport& target : report.targets) targets.push_back(target_object(target));
  Json object{{"ok", report.ok()},
              {"targets", targets},
              {"run", report.run ? run_object(*report.run) : Json()},
              {"faults", report.faults}};
  add_error(object, report.error);
  // A compiler's log quotes the source, which need not be UTF-8.
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace numcore::tool::kernel
