// All that the command reads or writes as JSON. Each result is one line.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "bench.hpp"
#include "cache.hpp"
#include "job.hpp"
#include "numcore/cache.hpp"
#include "numcore/error.hpp"
#include "numcore/registry.hpp"
#include "numcore/vendor.hpp"
#include "smoke/report.hpp"

namespace numcore::tool::json {

/// Anything but an object with the known keys is a `syntax` error.
[[nodiscard]] Job parse_job(std::string_view line);

[[nodiscard]] std::string eval_reply(std::size_t results);
[[nodiscard]] std::string bench_reply(const Timing& timing);
[[nodiscard]] std::string error_reply(const Error& error);

[[nodiscard]] std::string devices(std::span<const BackendInfo> backends, std::span<const VendorLibrary> libraries,
                                  Device default_device);
[[nodiscard]] std::string operations(std::span<const registry::Operation> listed);
[[nodiscard]] std::string cache_usage(const cache::Usage& usage);
[[nodiscard]] std::string warm_up(const WarmUp& done);
[[nodiscard]] std::string smoke_report(const smoke::Report& report);

}  // namespace numcore::tool::json
