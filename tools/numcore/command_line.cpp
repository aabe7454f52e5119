#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include "bench.hpp"
#include "cache.hpp"
#include "eval.hpp"
#include "json.hpp"
#include "kernel/kernel.hpp"
#include "listings.hpp"
#include "numcore/result.hpp"
#include "smoke/smoke.hpp"
#include "support.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

constexpr const char* main_examples = R"help(Examples:
  numcore devices
  numcore smoke --device all
  numcore eval 'mean(a @ b, axis=0)' a=a.npy b=b.npy -o mean.npy
  numcore bench 'a + a' --setup 'a = ones([4096, 4096])' --device cuda

Each subcommand has its own --help. Exit status: 0 all well, 1 something failed, 2 a wrong call.)help";

constexpr const char* smoke_examples = R"help(Examples:
  numcore smoke
  numcore smoke --device cuda --op matmul --dtype bf16
  numcore smoke --device vulkan --op 'log*' --json
  numcore smoke --device cpu --case 1234)help";

constexpr const char* eval_examples = R"help(Expressions are a subset of Python over the names in `numcore ops`.
Put -- before one that starts with a minus.

Examples:
  numcore eval 'sum(arange(10) ** 2)'
  numcore eval 'x[::2, -1] * 0.5' x=x.npy --device vulkan
  numcore eval 'd = x - mean(x, axis=0); d, transpose(d) @ d' x=x.npy -o centred.npy -o scatter.npy
  echo '{"expr": "tanh(a)", "inputs": {"a": "a.npy"}, "output": "out/7"}' | numcore eval --jobs -)help";

constexpr const char* bench_examples = R"help(After a warm-up it times rounds of about 50 ms, and gives their median.

Examples:
  numcore bench 'sum(a, axis=1)' a=a.npy
  numcore bench 'a @ a' --setup 'g = random.generator(0); a = random.normal(g, [8192, 8192], dtype="bf16")'
  echo '{"setup": "a = ones([64])", "expr": "a + a"}' | numcore bench --jobs -)help";

constexpr const char* kernel_examples =
    R"help(With no arguments it only compiles, which needs no GPU. To run the kernel, give its arguments in order, each as
[in:|out:|inout:]NAME=VALUE. A value is a file, DTYPE[SHAPE] for random numbers, or an expression.

Examples:
  numcore kernel scale.cu --arch sm_75,sm_90a --no-spills
  numcore kernel scale.cu 'x=f32[n]' 'out:y=f32[n]' a=2.5 n=100000 --block 256 --expect 'y=a * x' --time
  numcore kernel blur.comp x=picture.npy 'out:y=empty_like(x)' --threads 640,480 --expect y=blurred.npy --json)help";

constexpr const char* cache_examples = R"help(Examples:
  numcore cache
  numcore cache warm --device cuda --match '*gemm*'
  NUMCORE_RECORD_KERNELS=used.txt ./my_program && numcore cache warm --from used.txt
  numcore cache clear)help";

/// What `eval` and `bench` are told.
struct JobOptions {
  Job job;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string jobs_file;
  std::string device;
};

/// These refuse a misspelt name as a wrong call. Whether a device exists is found out later, and is a failure.
template <class T>
std::string complaint_of(const Result<T>& result) {
  return result ? "" : result.error().what();
}
std::string check_device(const std::string& name) {
  return name == "auto" ? "" : complaint_of(attempt([&] { return Device(name); }));
}
std::string check_dtype(const std::string& name) {
  return complaint_of(attempt([&] { return parse_dtype(name); }));
}

Job single_job(const JobOptions& options) {
  if (options.job.expression.empty()) throw CLI::RequiredError("An expression or --jobs");
  Job job = options.job;
  for (const std::string& input : options.inputs) {
    const std::size_t equals = input.find('=');
    if (equals == std::string::npos) {
      throw CLI::ValidationError(input, "an input is NAME=FILE, and an expression with spaces needs quotes");
    }
    if (!job.inputs.emplace(input.substr(0, equals), input.substr(equals + 1)).second) {
      throw CLI::ValidationError(input, "this name already has a file");
    }
  }
  return job;
}

class Command {
 public:
  explicit Command(const Console& console) : console_(console) {
    app_.footer(main_examples)->require_subcommand(0, 1);
    app_.set_version_flag("--version", text("numcore ", version()));
    add_devices();
    add_ops();
    add_smoke();
    add_eval();
    add_bench();
    add_kernel();
    add_cache();
  }

  ExitStatus run(std::span<const std::string> arguments) {
    try {
      app_.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::Error& error) {
      return app_.exit(error, console_.out, console_.err) == 0 ? ExitStatus::success : ExitStatus::wrong_call;
    }
    if (!app_.get_subcommands().empty()) return status_;
    console_.err << app_.help();
    return ExitStatus::wrong_call;
  }

 private:
  void add_json_flag(CLI::App& command) { command.add_flag("--json", as_json_, "Write JSON"); }

  void add_devices() {
    CLI::App& command = *app_.add_subcommand("devices", "List the devices, and say why a backend is missing");
    command.footer("Examples:\n  numcore devices\n  numcore devices --json");
    add_json_flag(command);
    command.callback([this] { list_devices(console_.out, as_json_); });
  }

  void add_ops() {
    CLI::App& command = *app_.add_subcommand("ops", "List the operations that expressions can call");
    command.footer("Examples:\n  numcore ops\n  numcore ops --json\n  numcore ops --support");
    add_json_flag(command);
    command.add_flag("--support", as_support_table_, "Try each one, and write a table of what it takes and allows")
        ->excludes("--json");
    command.callback(
        [this] { as_support_table_ ? print_support(console_.out) : list_operations(console_.out, as_json_); });
  }

  void add_smoke() {
    CLI::App& command = *app_.add_subcommand("smoke", "Check every kernel against an independent reference");
    command.footer(smoke_examples);
    command.add_option("--device", selection_.device, "cpu, cuda[:N], vulkan[:N], auto, or by default all")
        ->type_name("D")
        ->check([](const std::string& name) { return name == "all" ? "" : check_device(name); });
    command.add_option("--op", selection_.operation, "Only matching operations or primitives")->type_name("GLOB");
    const auto set_dtype = [this](const std::string& name) { selection_.dtype = parse_dtype(name); };
    command.add_option_function<std::string>("--dtype", set_dtype, "Only cases with this dtype")
        ->type_name("T")
        ->check(check_dtype);
    command.add_option("--case", selection_.number, "Only this case, as a failure names it")->type_name("N");
    add_json_flag(command);
    command.callback([this] {
      const smoke::Report report = smoke::run(selection_, console_);
      if (as_json_) {
        console_.out << json::smoke_report(report) << '\n';
      } else {
        print_report(console_.out, report);
      }
      if (report.failed() > 0) status_ = ExitStatus::failure;
    });
  }

  /// Returns the --jobs option, which excludes every option that describes a single job.
  CLI::Option* add_job_options(CLI::App& command) {
    CLI::Option* jobs =
        command.add_option("--jobs", options_.jobs_file, "Run a JSON object a line; - is standard input");
    jobs->type_name("FILE");
    command.add_option("EXPR", options_.job.expression, "The expression")->type_name("")->excludes(jobs);
    command.add_option("INPUTS", options_.inputs, "The file of each name, or FILE:KEY in an archive")
        ->type_name("NAME=FILE");
    command.add_option("--setup", options_.job.setup, "Statements to run once, first")
        ->type_name("EXPR")
        ->excludes(jobs);
    command.add_flag("--compile", options_.job.compile, "Trace the expression, fuse its work and replay it")
        ->excludes(jobs);
    command.add_flag("--explain", options_.job.explain, "Compile, and print what was fused and its source")
        ->excludes(jobs);
    command.add_option("--device", options_.device, "cpu, cuda[:N], vulkan[:N] or auto; default NUMCORE_DEVICE")
        ->type_name("D")
        ->check(check_device);
    return jobs;
  }

  void add_eval() {
    CLI::App& command = *app_.add_subcommand("eval", "Evaluate an expression, and print or save its results");
    command.footer(eval_examples);
    CLI::Option* jobs = add_job_options(command);
    command.add_option("-o,--output", options_.outputs, "A file for each result, or FILE:KEY in an archive")
        ->type_name("FILE")
        ->allow_extra_args(false)
        ->excludes(jobs);
    command.callback([this, jobs] {
      JobRunner runner(options_.device, console_);
      if (jobs->empty()) return eval(runner, single_job(options_), options_.outputs, console_.out);
      status_ = runner.run_file(options_.jobs_file, [&](const Job& job) { return serve_eval(runner, job); });
    });
  }

  void add_bench() {
    CLI::App& command = *app_.add_subcommand("bench", "Time an expression");
    command.footer(bench_examples);
    CLI::Option* jobs = add_job_options(command);
    add_json_flag(command);
    command.callback([this, jobs] {
      JobRunner runner(options_.device, console_);
      const auto serve = [&](const Job& job) { return json::bench_reply(bench(runner, job)); };
      if (jobs->empty()) {
        const Job job = single_job(options_);
        console_.out << (as_json_ ? serve(job) : text(bench(runner, job))) << '\n';
      } else {
        status_ = runner.run_file(options_.jobs_file, serve);
      }
    });
  }

  void add_kernel() {
    CLI::App& command = *app_.add_subcommand("kernel", "Compile a kernel of your own, and run, check and time it");
    command.footer(kernel_examples);
    kernel::Request& request = kernel_;
    const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* type, const char* help) {
      return command.add_option(name, list, help)->type_name(type)->allow_extra_args(false);
    };
    command.add_option("FILE", request.file, "A .cu, .ptx, .comp or .spv file, or a portable .h")
        ->type_name("")
        ->required();
    command.add_option("ARGUMENTS", request.arguments, "The kernel's arguments")->type_name("NAME=VALUE");
    add_list("--arch", request.targets, "LIST", "Compile for each of these, as in sm_75,sm_90a; or vulkan")
        ->delimiter(',');
    add_list("-D", request.definitions, "NAME[=VALUE]", "A definition");
    add_list("-I", request.include_folders, "FOLDER", "A folder of included files");
    add_list("--nvrtc", request.options, "OPTION", "An option for NVRTC, as in --nvrtc=--maxrregcount=32");
    add_list("--template", request.templates, "NAME", "A kernel template to instantiate, as in 'scale<float>'");
    add_list("--constant", request.constants, "ID=VALUE", "A specialisation constant");
    command.add_flag("--no-spills", request.forbids_spills, "Fail if a kernel spills registers");
    command.add_option("--kernel", request.kernel, "The kernel to run, if there are several")->type_name("NAME");
    command.add_option("--device", request.device, "cuda[:N] or vulkan[:N]; by default one that runs the language")
        ->type_name("D")
        ->check(check_device);
    CLI::Option* grid = command.add_option("--grid", request.grid, "How many blocks")->type_name("X[,Y[,Z]]");
    command
        .add_option("--threads", request.threads,
                    "How many threads; by default one for each element of the first output")
        ->type_name("X[,Y[,Z]]")
        ->excludes(grid);
    command.add_option("--block", request.block, "The threads in a block, unless the kernel declares them")
        ->type_name("X[,Y[,Z]]");
    command.add_option("--shared", request.shared_bytes, "Bytes of extern __shared__ memory")->type_name("N");
    command.add_option("--seed", request.seed, "Of the random inputs")->type_name("N");
    add_list("--expect", request.expectations, "NAME=VALUE", "What an output should be: a file or an expression");
    command.add_option("--rtol", request.rtol, "The relative tolerance; by default it goes by the dtype")
        ->check(CLI::Range(0.0, 1e30));
    command.add_option("--atol", request.atol, "The absolute tolerance; likewise")->check(CLI::Range(0.0, 1e30));
    add_list("-o,--output", request.outputs, "NAME=FILE", "Save an output");
    command.add_flag("--time", request.times, "Time it");
    add_json_flag(command);
    command.callback([this] {
      const kernel::Report report = kernel::examine(kernel_);
      if (as_json_) {
        console_.out << to_json(report) << '\n';
      } else {
        print_report(console_, report);
      }
      if (!report.ok()) status_ = ExitStatus::failure;
    });
  }

  void add_cache() {
    CLI::App& command = *app_.add_subcommand("cache", "Show, clear or fill the cache of compiled kernels");
    command.footer(cache_examples)->require_subcommand(0, 1);
    CLI::App& show = *command.add_subcommand("show", "Show its folder, size and limit; the default");
    CLI::App& clear = *command.add_subcommand("clear", "Remove every entry");
    CLI::App& warm = *command.add_subcommand("warm", "Compile kernels ahead of their first use, in parallel");
    warm.add_option("--device", warm_up_.device, "cuda[:N], vulkan[:N] or auto; default NUMCORE_DEVICE")
        ->type_name("D")
        ->check(check_device);
    warm.add_option("--from", warm_up_.files, "The variants that a run recorded; default the listed ones")
        ->type_name("FILE");
    warm.add_option("--match", warm_up_.pattern, "Only the variants that match")->type_name("GLOB");
    for (CLI::App* each : {&command, &show, &clear, &warm}) add_json_flag(*each);
    command.callback([this, &clear, &warm] {
      if (warm.parsed()) return warm_cache(warm_up_, console_, as_json_);
      if (clear.parsed()) cache::clear();
      show_cache(console_.out, as_json_);
    });
  }

  const Console& console_;
  CLI::App app_{"Tensors on the CPU, CUDA and Vulkan.", "numcore"};
  JobOptions options_;
  smoke::Selection selection_;
  kernel::Request kernel_;
  WarmUpOptions warm_up_;
  bool as_json_ = false;
  bool as_support_table_ = false;
  ExitStatus status_ = ExitStatus::success;
};

}  // namespace

ExitStatus run_command(std::span<const std::string> arguments, const Console& console) {
  const Result<ExitStatus> status = attempt([&] {
    const ExitStatus outcome = Command(console).run(arguments);
    if (!console.out.flush()) fail(ErrorKind::io, "standard output could not be written");
    return outcome;
  });
  if (status) return status.value();
  const Error& error = status.error();
  console.err << "numcore: " << to_string(error.kind()) << " error: " << error.what() << '\n';
  return error.kind() == ErrorKind::syntax ? ExitStatus::wrong_call : ExitStatus::failure;
}

}  // namespace numcore::tool
