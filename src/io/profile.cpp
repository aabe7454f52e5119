// The profiler's scope, its table and its trace, and NUMCORE_PROFILE.

#include "numcore/profile.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <set>

#include "backend/profile_log.hpp"
#include "core/environment.hpp"
#include "core/format.hpp"
#include "core/immortal.hpp"
#include "io/file.hpp"

namespace numcore {
namespace {

std::string format_seconds(double seconds) {
  if (seconds >= 1) return format("{:.2f} s", seconds);
  return seconds >= 1e-3 ? format("{:.2f} ms", seconds * 1e3) : format("{:.2f} us", seconds * 1e6);
}

/// A user's kernel or module may have any name. A byte past ASCII is taken as Latin-1, so the JSON is always valid.
std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < 0x20 || code > 0x7E || c == '"' || c == '\\') {
      json += format("\\u{:04x}", code);
    } else {
      json += c;
    }
  }
  return json + '"';
}

/// The trace shows each device as a process.
int process_number(Device device) { return 1 + 1000 * static_cast<int>(device.kind()) + device.index(); }

/// What NUMCORE_PROFILE asks for. The report is made during exit, from times that were read before.
struct ProcessProfile {
  static bool start() noexcept {
    try {
      const auto value = environment("NUMCORE_PROFILE");
      if (!value || *value == "0") return false;
      auto& self = immortal<ProcessProfile>();
      // The program may change its folder meanwhile.
      if (value->ends_with(".json")) self.trace_path = std::filesystem::absolute(*value);
      self.log.listen_to_process();
      return std::atexit(report) == 0;
    } catch (const std::exception& error) {
      complain(error);
      return false;
    }
  }

  static void report() noexcept {
    try {
      auto& self = immortal<ProcessProfile>();
      if (::getpid() != self.process) return;  // A forked child would overwrite its parent's.
      if (self.trace_path.empty()) {
        static_cast<void>(std::fputs(to_string(self.log.profile()).c_str(), stderr));
      } else {
        save_chrome_trace(self.trace_path, self.log.profile());
      }
    } catch (const std::exception& error) {
      complain(error);
    }
  }

  static void complain(const std::exception& error) noexcept {
    for (const char* piece : {"NUMCORE_PROFILE: ", error.what(), "\n"}) static_cast<void>(std::fputs(piece, stderr));
  }

  ProfileLog log{static_cast<std::size_t>(ProfilerOptions().max_launches)};
  std::string trace_path;
  pid_t process = ::getpid();
};

}  // namespace

// It has a plain name so that the linker can be told to take this file from a static library.
extern "C" const bool numcore_profiles_process = ProcessProfile::start();

struct Profiler::State {
  explicit State(std::size_t max_launches) : log(max_launches) {}

  ProfileLog log;
  ProfileLog::Scope scope{log};
};

Profiler::Profiler(const ProfilerOptions& options) {
  if (options.max_launches < 0) {
    fail(ErrorKind::value, "Profiler: max_launches must not be negative: {}", options.max_launches);
  }
  state_ = std::make_unique<State>(static_cast<std::size_t>(options.max_launches));
}

Profiler::~Profiler() = default;

Profile Profiler::profile() const {
  state_->log.finish();
  return state_->log.profile();
}

std::string to_string(const Profile& profile) {
  Profile::Total all;
  std::size_t width = std::string_view("kernel").size();
  for (const Profile::Total& total : profile.totals) {
    all.launches += total.launches;
    all.seconds += total.seconds;
    all.bytes += total.bytes;
    all.untimed_launches += total.untimed_launches;
    width = std::max(width, total.kernel.size());
  }
  const auto line = [&](const auto&... cells) {
    return format("{:<{}}  {:<8} {:>9} {:>10} {:>7} {:>10} {:>10} {:>8}\n", cells...);
  };
  const auto line_of = [&](std::string_view kernel, std::string_view device, const Profile::Total& total) {
    const std::int64_t timed = total.launches - total.untimed_launches;
    const bool has_time = timed > 0 && total.seconds > 0;
    const double each = has_time ? total.seconds / static_cast<double>(timed) : 0;
    const double bytes_each = has_time ? static_cast<double>(total.bytes) / static_cast<double>(total.launches) : 0;
    return line(kernel, width, device, total.launches, has_time ? format_seconds(total.seconds) : "-",
                has_time ? format("{:.1f}%", 100 * total.seconds / all.seconds) : "-",
                has_time ? format_seconds(each) : "-", format_bytes(static_cast<std::uint64_t>(total.bytes)),
                has_time ? format("{:.1f}", bytes_each / each / 1e9) : "-");
  };

  std::string text = line("kernel", width, "device", "launches", "time", "share", "each", "bytes", "GB/s");
  for (const Profile::Total& total : profile.totals) text += line_of(total.kernel, to_string(total.device), total);
  text += line_of("all", "", all);
  if (all.untimed_launches > 0) {
    text += format("{} of the launches have no time: nothing waited for them, or their device could not tell it\n",
                   all.untimed_launches);
  }
  return text;
}

std::ostream& operator<<(std::ostream& stream, const Profile& profile) { return stream << to_string(profile); }

std::string to_chrome_trace(const Profile& profile) {
  std::string json = format(R"({{"displayTimeUnit":"ns","otherData":{{"unlisted_launches":{}}},"traceEvents":[)",
                            profile.unlisted_launches);
  std::set<std::pair<int, std::int64_t>> named;
  for (const Profile::Launch& launch : profile.launches) {
    json += named.empty() ? "\n" : ",\n";
    const int process = process_number(launch.device);
    if (named.emplace(process, launch.track).second) {
      const auto name = [&](std::string_view what, const std::string& text) {
        json += format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":"{}"}}}},)", what, process,
                       launch.track, text);
        json += '\n';
      };
      name("process", to_string(launch.device));
      name("thread", format("{} {}", launch.device.kind() == DeviceKind::cpu ? "thread" : "stream", launch.track));
    }
    json += format(
        R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"bytes":{},"variant":{}}}}})",
        json_string(launch.kernel), process, launch.track, launch.start_seconds * 1e6, launch.seconds * 1e6,
        launch.bytes, json_string(launch.variant));
  }
  return json + "\n]}\n";
}

void save_chrome_trace(const std::filesystem::path& path, const Profile& profile) {
  io::write_file("save_chrome_trace", path, {io::bytes_of(to_chrome_trace(profile))});
}

}  // namespace numcore
