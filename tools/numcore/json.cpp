#include "json.hpp"

#include <nlohmann/json.hpp>

#include "text.hpp"

namespace numcore::tool::json {
namespace {

using Json = nlohmann::ordered_json;
/// For reading. An ordered object copies its members as it grows, which recurses as deep as the text nests.
using ParsedJson = nlohmann::json;

/// A message may quote a file's name or content, which need not be UTF-8.
std::string line_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

void read_member(const std::string& key, const ParsedJson& value, Job& job) {
  if (key == "expr") {
    value.get_to(job.expression);
  } else if (key == "setup") {
    value.get_to(job.setup);
  } else if (key == "inputs") {
    value.get_to(job.inputs);
  } else if (key == "output") {
    value.get_to(job.output);
  } else if (key == "compile") {
    value.get_to(job.compile);
  } else {
    fail(ErrorKind::syntax, "a job has no key '", key, "'; its keys are expr, setup, inputs, output and compile");
  }
}

Json device_object(const DeviceInfo& info) {
  Json properties = Json::object();
  for (const Property& property : info.properties) properties[property.name] = property.value;
  return {{"device", to_string(info.device)},
          {"name", info.name},
          {"memory_bytes", info.memory_bytes},
          {"software", info.software},
          {"properties", properties}};
}

Json tally_object(const smoke::Tally& tally) {
  const smoke::WorstError& worst = tally.worst;
  return {{"primitive", to_string(tally.primitive)},
          {"passed", tally.passed},
          {"failed", tally.failed},
          {"skipped", tally.skipped},
          {"worst", worst.epsilons == 0
                        ? Json()
                        : Json{{"epsilons", worst.epsilons}, {"allowed", worst.allowed}, {"case", worst.title}}}};
}

Json smoke_object(const smoke::DeviceReport& report) {
  Json tallies = Json::array();
  Json skips = Json::array();
  Json failures = Json::array();
  for (const smoke::Tally& tally : report.tallies) tallies.push_back(tally_object(tally));
  for (const auto& [what, reason] : report.skips) skips.push_back({{"what", what}, {"reason", reason}});
  for (const auto& [what, fault, kernels, command] : report.failures) {
    failures.push_back({{"what", what}, {"fault", fault}, {"kernels", kernels}, {"command", command}});
  }
  return {{"device", report.device},     {"name", report.name}, {"seconds", report.seconds}, {"primitives", tallies},
          {"launches", report.launches}, {"skips", skips},      {"failures", failures}};
}

}  // namespace

Job parse_job(std::string_view line) {
  std::string place = "a job is not valid JSON";
  try {
    const ParsedJson object = ParsedJson::parse(line);
    if (!object.contains("expr")) fail(ErrorKind::syntax, R"(a job is an object such as {"expr": "1 + 2"})");
    Job job;
    for (const auto& [key, value] : object.items()) {
      place = "a job's '" + key + "' is of the wrong type";
      if (!value.is_null()) read_member(key, value, job);
    }
    return job;
  } catch (const ParsedJson::exception& error) {
    const std::string_view cause = error.what();  // It starts with the library's own code in brackets.
    fail(ErrorKind::syntax, place, ":", cause.substr(cause.find(']') + 1));
  }
}

std::string eval_reply(std::size_t results) { return line_of({{"ok", true}, {"results", results}}); }

std::string bench_reply(const Timing& timing) {
  return line_of({{"ok", true},
                  {"seconds", timing.median},
                  {"fastest", timing.fastest},
                  {"slowest", timing.slowest},
                  {"rounds", timing.rounds},
                  {"evaluations", timing.evaluations},
                  {"device", to_string(timing.device)}});
}

std::string error_reply(const Error& error) {
  return line_of({{"ok", false}, {"error", to_string(error.kind())}, {"message", error.what()}});
}

std::string devices(std::span<const BackendInfo> backends, std::span<const VendorLibrary> libraries,
                    Device default_device) {
  Json found = Json::array();
  Json missing = Json::array();
  for (const BackendInfo& backend : backends) {
    for (const DeviceInfo& info : backend.devices) found.push_back(device_object(info));
    if (backend.devices.empty())
      missing.push_back({{"backend", to_string(backend.kind)}, {"problem", backend.problem}});
  }
  Json vendors = Json::array();
  for (const VendorLibrary& library : libraries) {
    vendors.push_back({{"name", library.name},
                       {"backend", to_string(library.backend)},
                       {"path", text_or_null(library.path)},
                       {"version", text_or_null(library.version)},
                       {"problem", text_or_null(library.problem)}});
  }
  return line_of(
      {{"default", to_string(default_device)}, {"devices", found}, {"missing", missing}, {"libraries", vendors}});
}

std::string operations(std::span<const registry::Operation> listed) {
  Json entries = Json::array();
  for (const registry::Operation& operation : listed) {
    entries.push_back({{"name", operation.name()},
                       {"family", operation.family()},
                       {"signature", operation.signature()},
                       {"host_step", text_or_null(operation.host_step())}});
  }
  return line_of(entries);
}

std::string cache_usage(const cache::Usage& usage) {
  return line_of({{"folder", text_or_null(usage.folder.string())},
                  {"entries", usage.entries},
                  {"bytes", usage.bytes},
                  {"limit", usage.limit}});
}

std::string warm_up(const WarmUp& done) {
  return line_of({{"device", to_string(done.device)},
                  {"loaded", done.report.loaded},
                  {"skipped", done.report.skipped},
                  {"hits", done.activity.hits},
                  {"misses", done.activity.misses},
                  {"seconds", done.seconds}});
}

std::string smoke_report(const smoke::Report& report) {
  Json reports = Json::array();
  for (const smoke::DeviceReport& device : report.devices) reports.push_back(smoke_object(device));
  return line_of({{"ok", report.failed() == 0},
                  {"passed", report.passed()},
                  {"failed", report.failed()},
                  {"skipped", report.skipped()},
                  {"devices", reports}});
}

}  // namespace numcore::tool::json
