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
#include "numcore/compile.hpp"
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

/// `value` with each of its tensors replaced.
Value with_tensors(const Value& value, const std::function<Tensor(const Tensor&)>& replace) {
  if (const auto* x = value.get_if<Tensor>()) return replace(*x);
  if (value.get_if<sparse::Matrix>() != nullptr) fail(ErrorKind::unsupported, "compile: a result is a sparse matrix");
  const auto* items = value.get_if<List>();
  if (items == nullptr) return value;
  List replaced;
  for (const Value& item : *items) replaced.push_back(with_tensors(item, replace));
  return replaced;
}

/// Traces the program now. One that cannot be traced runs eagerly.
Evaluation compiled(Program& program, bool explain, std::ostream& messages) {
  const auto form = std::make_shared<Value>();
  const auto function = compile([&program, form](const Tensors& inputs) {
    Tensors results;
    *form = with_tensors(program.run(inputs), [&](const Tensor& x) {
      results.push_back(x);
      return Tensor();
    });
    return results;
  });
  try {
    const std::string listing = explain ? function.source(program.inputs()) : function.describe(program.inputs());
    if (explain) messages << listing;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    messages << "numcore: warning: the expression runs eagerly: " << error.what() << '\n';
    return [&program] { return program.run(); };
  }
  return [&program, form, function] {
    const Tensors results = function(program.inputs());
    auto next = results.begin();
    return with_tensors(*form, [&](const Tensor&) { return *next++; });
  };
}

}  // namespace

void JobRunner::run(const Job& job, const std::function<void(const Evaluation&)>& use) const {
  const DeviceScope scope(device_.empty() ? current_device() : Device(device_));
  Program program = parse(job.expression, run_statements(job.setup, load_inputs(job)));
  use(job.compile || job.explain ? compiled(program, job.explain, console_.err) : [&] { return program.run(); });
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
