#include "listings.hpp"

#include <iomanip>
#include <ostream>

#include "json.hpp"
#include "numcore/registry.hpp"
#include "table.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

void add_device(std::vector<Row>& rows, const DeviceInfo& info, Device default_device) {
  rows.push_back({to_string(info.device), info.name + (info.software ? " (software; auto never picks it)" : "") +
                                              (info.device == default_device ? " (the default)" : "")});
  const double gibibytes = static_cast<double>(info.memory_bytes) / (1 << 30);
  rows.push_back({"", "memory", text(std::fixed, std::setprecision(1), gibibytes, " GiB")});
  for (const Property& property : info.properties) rows.push_back({"", property.name, property.value});
}

std::vector<VendorLibrary> all_vendor_libraries(std::span<const BackendInfo> found) {
  std::vector<VendorLibrary> libraries;
  for (const BackendInfo& backend : found) {
    if (backend.devices.empty()) continue;
    for (VendorLibrary& library : vendor_libraries(backend.kind)) libraries.push_back(std::move(library));
  }
  return libraries;
}

}  // namespace

std::vector<BackendInfo> backends() {
  return {backend_info(DeviceKind::cpu), backend_info(DeviceKind::cuda), backend_info(DeviceKind::vulkan)};
}

void list_devices(std::ostream& out, bool as_json) {
  const Device default_device = current_device();
  const std::vector<BackendInfo> found = backends();
  const std::vector<VendorLibrary> libraries = all_vendor_libraries(found);
  if (as_json) {
    out << json::devices(found, libraries, default_device) << '\n';
    return;
  }
  std::vector<Row> rows;
  for (const BackendInfo& backend : found) {
    if (backend.devices.empty()) rows.push_back({std::string(to_string(backend.kind)), "missing: " + backend.problem});
    for (const DeviceInfo& info : backend.devices) add_device(rows, info, default_device);
    for (const VendorLibrary& library : libraries) {
      if (library.backend != backend.kind) continue;
      rows.push_back(
          {"", library.name,
           library.problem.empty() ? text(library.version, ", ", library.path) : "not used: " + library.problem});
    }
  }
  print_table(out, rows);
}

void list_operations(std::ostream& out, bool as_json) {
  if (as_json) {
    out << json::operations(registry::operations()) << '\n';
    return;
  }
  std::vector<Row> rows;
  for (const registry::Operation& operation : registry::operations()) {
    rows.push_back({std::string(operation.family()), std::string(operation.signature())});
    if (!operation.host_step().empty()) rows.push_back({"", text("  on the host: ", operation.host_step())});
  }
  print_table(out, rows);
}

}  // namespace numcore::tool
