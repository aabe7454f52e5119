#include "cache.hpp"

#include <chrono>
#include <iomanip>
#include <ostream>

#include "json.hpp"
#include "table.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

std::string mebibytes(std::uint64_t bytes) {
  return text(std::fixed, std::setprecision(1), static_cast<double>(bytes) / (1 << 20), " MiB");
}

/// A terminal gets one line that is rewritten; a log gets a line for each tenth of the work.
void show_progress(const cache::Progress& progress, const Console& console) {
  const std::string line = text(progress.done, " of ", progress.total, " variants");
  if (console.interactive) {
    console.err << text("\r\x1B[K", progress.done < progress.total ? line : "") << std::flush;
  } else if (10 * progress.done / progress.total > 10 * (progress.done - 1) / progress.total) {
    console.err << line << std::endl;
  }
}

WarmUp warm_up(const WarmUpOptions& options, const Console& console) {
  const Device device = options.device.empty() ? current_device() : Device(options.device);
  std::optional<std::vector<std::string>> variants;
  if (!options.files.empty()) variants.emplace();
  for (const std::string& file : options.files) {
    for (std::string& name : cache::read_variants(file)) variants->push_back(std::move(name));
  }
  const cache::Activity before = cache::activity();
  const auto start = std::chrono::steady_clock::now();
  const cache::WarmReport report =
      cache::warm({.device = device,
                   .variants = std::move(variants),
                   .pattern = options.pattern,
                   .progress = [&](const cache::Progress& progress) { show_progress(progress, console); }});
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (report.loaded == 0 && device.kind() != DeviceKind::cpu) {
    fail(ErrorKind::value, "cache warm: no variant for ", device, " matches --from and --match");
  }
  const cache::Activity after = cache::activity();
  if (after.misses > before.misses && cache::usage().entries == 0) {
    fail(ErrorKind::io, "cache warm: nothing could be stored in '", cache::usage().folder,
         "'; check NUMCORE_CACHE_DIR and NUMCORE_CACHE_MIB");
  }
  return {device, report, {after.hits - before.hits, after.misses - before.misses}, taken.count()};
}

}  // namespace

void show_cache(std::ostream& out, bool as_json) {
  const cache::Usage usage = cache::usage();
  if (as_json) {
    out << json::cache_usage(usage) << '\n';
    return;
  }
  print_table(out, {{"folder", usage.folder.empty() ? "none; set NUMCORE_CACHE_DIR" : usage.folder.string()},
                    {"entries", text(usage.entries)},
                    {"size", mebibytes(usage.bytes)},
                    {"limit", mebibytes(usage.limit)}});
}

void warm_cache(const WarmUpOptions& options, const Console& console, bool as_json) {
  const WarmUp done = warm_up(options, console);
  if (as_json) {
    console.out << json::warm_up(done) << '\n';
  } else if (done.device.kind() == DeviceKind::cpu) {
    console.out << "cpu: its kernels are all built in; name a GPU with --device\n";
  } else {
    console.out << text(done.device, ": loaded ", done.report.loaded, " variants in ", std::fixed, std::setprecision(1),
                        done.seconds, " s, and skipped ", done.report.skipped, "; the cache had ", done.activity.hits,
                        " hits and ", done.activity.misses, " misses\n");
  }
}

}  // namespace numcore::tool
