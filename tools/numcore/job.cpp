#include "job.hpp"

#include <cerrno>
#include <fstream>
#include <istream>
#include <ostream>
#include <system_error>

#include "expression/lexer.hpp"
#include "expression/parser.hpp"
#include "files.hpp"
#include "json.hpp"
#include "numcore/result.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

Variables load_inputs(const Job& job) {
  Variables variables;
  for (const auto& [name, path] : job.inputs) {
    if (!is_identifier(name)) fail(ErrorKind::syntax, "the input name '", name, "' is not an identifier");
    variables.emplace(name, load_named(path));
  }
  return variables;
}

}  // namespace

void JobRunner::run(const Job& job, const std::function<void(Program&)>& use) {
  if (job.compile && !std::exchange(warned_of_compile_, true)) {
    console_.err << "numcore: warning: this version cannot compile expressions, so they run eagerly\n";
  }
  const DeviceScope scope(device_.empty() ? current_device() : Device(device_));
  Program program = parse(job.expression, run_statements(job.setup, load_inputs(job)));
  use(program);
  synchronize();
}

ExitStatus JobRunner::run_file(const std::string& path, const std::function<std::string(const Job&)>& serve) const {
  std::ifstream file;
  if (path != "-") file.open(path);
  std::istream& lines = path == "-" ? console_.in : file;
  const auto fail_reading = [&] {
    fail(ErrorKind::io, "--jobs: '", path, "': ", std::generic_category().message(errno));
  };
  if (!lines) fail_reading();

  ExitStatus status = ExitStatus::success;
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    const Result<std::string> reply = attempt([&] { return serve(json::parse_job(line)); });
    if (!reply) {
      status = ExitStatus::failure;
      // The job may have left a kernel's error pending as well, which must not be charged to the next one.
      static_cast<void>(attempt([] {}));
    }
    console_.out << (reply ? reply.value() : json::error_reply(reply.error())) << std::endl;
  }
  if (lines.bad()) fail_reading();
  return status;
}

}  // namespace numcore::tool
