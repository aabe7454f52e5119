// The subcommands: their output, their files and their exit statuses.

#include <algorithm>

#include "support/command.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST_CASE("each --help shows examples") {
  CHECK(contains(run_numcore({"--help"}).out, "Examples:"));
  for (const std::string subcommand : {"devices", "ops", "smoke", "eval", "bench"}) {
    const Reply reply = run_numcore({subcommand, "--help"});
    CHECK(reply.status == 0);
    CHECK(contains(reply.out, "Examples:\n  numcore " + subcommand));
  }
  CHECK(run_numcore({"--version"}).out == "numcore " + std::string(version()) + "\n");
}

TEST_CASE("a wrong call exits with 2 and a failure with 1, each with a message and no result") {
  const std::vector<std::pair<int, std::vector<std::string>>> calls{
      {2, {}},
      {2, {"evaluate"}},
      {2, {"devices", "--verbose"}},
      {2, {"eval"}},
      {2, {"eval", "1 +"}},
      {2, {"eval", "a", "a.npy"}},
      {2, {"eval", "a", "a=x.npy", "a=y.npy"}},
      {2, {"eval", "a", "2a=x.npy"}},
      {2, {"eval", "1", "--device", "gpu"}},
      {2, {"eval", "1", "--jobs", "-"}},
      {2, {"smoke", "--dtype", "float"}},
      {2, {"smoke", "--case", "first"}},
      {1, {"eval", "ones([2]) + ones([3])"}},
      {1, {"eval", "one_hot(arange(5), 2)"}},
      {1, {"eval", "a", "a=absent.npy"}},
      {1, {"eval", "1", "--device", "cuda:63"}},
      {1, {"eval", "--jobs", "absent.jsonl"}},
      {1, {"bench", "a", "--setup", "a = ones([-1])"}},
      {1, {"smoke", "--op", "alchemy"}},
      {1, {"smoke", "--device", "vulkan:63"}},
  };
  for (const auto& [status, arguments] : calls) {
    const Reply reply = run_numcore(arguments);
    INFO(reply.err);
    CHECK(reply.status == status);
    CHECK(reply.out == "");
    CHECK(reply.err != "");
  }
}

TEST_CASE("devices names each backend, with the reason if it is missing") {
  const Reply reply = run_numcore({"devices"});
  CHECK(reply.status == 0);
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::cuda, DeviceKind::vulkan}) {
    const BackendInfo info = backend_info(kind);
    CHECK(contains(reply.out, info.devices.empty() ? info.problem : info.devices.front().name));
  }
  CHECK(run_numcore({"devices", "--json"}).out.starts_with(R"({"default":")" + to_string(current_device())));
}

TEST_CASE("ops lists signatures") {
  CHECK(contains(run_numcore({"ops"}).out, "matmul(a, b, precision='exact')\n"));
  CHECK(contains(run_numcore({"ops", "--json"}).out,
                 R"json({"name":"tanh","family":"elementwise","signature":"tanh(x)","host_step":null})json"));
}

TEST_CASE("eval reads and writes files") {
  const ScratchFolder folder;
  io::save_npy(folder.path("a.npy"), counting({2, 2}));
  const Reply reply = run_numcore(
      {"eval", "-o", folder.path("x.npy"), "-o", folder.path("y.npy"), "a @ a, 0.1", "a=" + folder.path("a.npy")});
  REQUIRE_MESSAGE(reply.status == 0, reply.err);
  CHECK(reply.out == "");
  CHECK(content(io::load_npy(folder.path("x.npy"))) == Content{f32, {2, 2}, {2, 3, 6, 11}});
  CHECK(content(io::load_npy(folder.path("y.npy"), {.device = "cpu"})) == Content{f64, {}, {0.1}});
}

TEST_CASE("eval reads, prints and writes sparse matrices") {
  const ScratchFolder folder;
  const std::string file = folder.path("a.mtx");
  const std::string build = "sparse.from_dense([[0, 2.0], [3, 0]])";
  CHECK(contains(run_numcore({"eval", build, "-o", folder.path("a.npy")}).err, "only a .mtx file"));
  CHECK(run_numcore({"eval", build, "-o", file}).status == 0);
  CHECK(read_bytes(file) == "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 2\n2 1 3\n");
  CHECK(run_numcore({"eval", "a @ a, sparse.solve(a, [2, 6])", "a=" + file, "--device", "cpu"}).out ==
        "csr f64[2, 2] with 2 entries\n  [0, 0] 6.0\n  [1, 1] 6.0\n[2. 1.]\n");
}

TEST_CASE("eval writes nothing unless it can write every result") {
  const ScratchFolder folder;
  for (const char* expression : {"1", "1, 2, 3", "1, None", "1, ones([2], 'bf16')", "1, one_hot(arange(5), 2)"}) {
    INFO(expression);
    CHECK(run_numcore({"eval", expression, "-o", folder.path("x.npy"), "-o", folder.path("y.npy")}).status == 1);
    CHECK(folder.entries() == 0);
  }
}

TEST_CASE("each job gets one line, and a failed one does not stop the rest") {
  const ScratchFolder folder;
  const std::string jobs = R"json({"expr": "one_hot(arange(5), 2); ones([2]) + ones([3])"}
{"expr": "1", "input": {}}
{"expr": 1}
not JSON

{"expr": "a", "inputs": {"a": "absent.npy"}, "compile": true}
{"expr": "split(unique(arange(4)), 2)", "compile": true, "output": ")json" +
                           folder.path("out/7") + "\"}\r\n";
  const Reply reply = run_numcore({"eval", "--jobs", folder.write("jobs.jsonl", jobs)});
  const std::vector<std::string> lines = lines_of(reply.out);
  CHECK(reply.status == 1);
  REQUIRE(lines.size() == 6);
  CHECK(lines[0].starts_with(R"({"ok":false,"error":")"));
  CHECK(lines[1].starts_with(R"({"ok":false,"error":"syntax","message":"a job has no key 'input')"));
  CHECK(contains(lines[2], "'expr' is of the wrong type"));
  CHECK(contains(lines[3], "not valid JSON"));
  CHECK(contains(lines[4], R"("error":"io")"));
  CHECK(lines[5] == R"({"ok":true,"results":2})");
  CHECK(content(io::load_npy(folder.path("out/7.1.npy"))) == Content{i64, {2}, {2, 3}});
  CHECK(lines_of(reply.err).size() == 1);
  CHECK(contains(reply.err, "eagerly"));
}

TEST_CASE("a job that nests without end is refused") {
  const std::string deep = std::string(300000, '[') + std::string(300000, ']');
  const Reply reply = run_numcore({"eval", "--jobs", "-"}, R"({"setup": )" + deep + R"(, "expr": "1", "output": ""})");
  CHECK(reply.status == 1);
  CHECK(contains(reply.out, "'setup' is of the wrong type"));
}

TEST_CASE("bench runs the set-up, and reports seconds") {
  const Reply reply = run_numcore({"bench", "--jobs", "-"}, R"json({"setup": "a = ones([64])", "expr": "a + a"})json");
  const std::string start = R"({"ok":true,"seconds":)";
  CHECK(reply.status == 0);
  REQUIRE(reply.out.starts_with(start));
  CHECK(std::stod(reply.out.substr(start.size())) > 0);
}

TEST_CASE("smoke runs only what is selected") {
  const std::string device = to_string(current_device());
  const Reply reply = run_numcore({"smoke", "--device", device, "--op", "cum*", "--dtype", "i16", "--json"});
  CHECK(reply.status == 0);
  CHECK(reply.out.starts_with(R"({"ok":true,"passed":6,"failed":0,"skipped":0,"devices":[{"device":")" + device));
  CHECK(run_numcore({"smoke", "--device", device, "--case", "1"}).out.ends_with("1 passed, 0 failed, 0 skipped\n"));
}

TEST_CASE("smoke on all devices says why it skips a backend") {
  const Reply reply = run_numcore({"smoke", "--case", "1"});
  CHECK(reply.status == 0);
  for (const DeviceKind kind : {DeviceKind::cuda, DeviceKind::vulkan}) {
    const BackendInfo info = backend_info(kind);
    CHECK(contains(reply.out, info.devices.empty() ? "skipped the backend: " + info.problem : info.devices[0].name));
  }
}

}  // namespace
}  // namespace numcore::test
