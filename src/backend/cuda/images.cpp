#include "backend/cuda/images.hpp"

#include <algorithm>
#include <set>

#include "backend/cuda/api.hpp"
#include "core/environment.hpp"
#include "core/log.hpp"

namespace numcore::cuda {

using gpu::KernelRoute;

int capped_architecture(int wanted) {
  try {
    const auto caps = parse_cuda_architectures(environment("NUMCORE_CUDA_ARCH").value_or(""));
    return caps.empty() ? wanted : std::min(wanted, std::ranges::max(caps).number);
  } catch (const Error& error) {
    fail(error.kind(), "NUMCORE_CUDA_ARCH: {}", error.what());
  }
}

Images::Images(int gpu, int driver_version)
    : gpu_(gpu), driver_version_(driver_version), newest_target_(capped_architecture(gpu)) {
  if (gpu < oldest_architecture) {
    fail(ErrorKind::device, "the GPU is sm_{}, and numcore's CUDA kernels need sm_{}; use the vulkan backend", gpu,
         oldest_architecture);
  }
  choose_embedded();
  if (!embedded_ && !can_compile()) {
    fail(ErrorKind::device, "no kernels can run on this sm_{} GPU. Embedded: {}. Run-time: {}", gpu, embedded_problem_,
         compiler().problem);
  }
  architecture_ = embedded_ ? embedded_->number : compiler().target.number;
}

void Images::choose_embedded() {
  if (route_ == KernelRoute::runtime) {
    embedded_problem_ = "not used with NUMCORE_KERNELS=runtime";
  } else if (driver_version_ < NUMCORE_NVCC_VERSION) {
    // Unlike machine code, PTX needs a driver at least as new as its compiler.
    embedded_problem_ = format("built by CUDA {}, and the driver reads only up to {}; update the driver",
                               version_text(NUMCORE_NVCC_VERSION), version_text(driver_version_));
  } else {
    std::set<std::string_view> built;
    for (const gpu::EmbeddedPtx& ptx : gpu::embedded_ptx()) built.insert(ptx.architecture);
    std::string listed;
    for (const std::string_view name : built) {
      const Architecture architecture = parse_cuda_architectures(name).front();
      if (architecture.runs_on(gpu_) && architecture > embedded_) embedded_ = architecture;
      listed += format(" {}", name);
    }
    embedded_problem_ = format("built for{} only; rebuild with NUMCORE_CUDA_ARCH=sm_{}", listed, gpu_);
  }
  if (!embedded_) log(LogLevel::info, "cuda: embedded kernels: {}", embedded_problem_);
}

const gpu::EmbeddedPtx* Images::find_embedded(std::string_view key) const {
  if (!embedded_) return nullptr;
  const std::string architecture = to_string(*embedded_);
  for (const gpu::EmbeddedPtx& ptx : gpu::embedded_ptx()) {
    if (ptx.key == key && ptx.architecture == architecture) return &ptx;
  }
  return nullptr;
}

const Images::Compiler& Images::compiler() const {
  std::call_once(compiler_once_, [&] {
    try {
      if (route_ == KernelRoute::embedded) throw Error(ErrorKind::device, "not used with NUMCORE_KERNELS=embedded");
      const Nvrtc& nvrtc = compiler_.nvrtc.emplace(driver_version_ / 1000);
      compiler_.target.number = nvrtc.newest_target(newest_target_);
      if (compiler_.target.number < oldest_architecture) {
        fail(ErrorKind::device, "{} cannot compile for sm_{}", nvrtc.path(), newest_target_);
      }
    } catch (const Error& error) {
      compiler_.nvrtc.reset();
      compiler_.problem = error.what();
      log(LogLevel::info, "cuda: run-time kernels: {}", compiler_.problem);
    }
  });
  return compiler_;
}

std::string Images::image_for(const gpu::ProgramRequest& request) const {
  if (const gpu::EmbeddedPtx* ptx = find_embedded(request.key)) return ptx->text();
  const Compiler& chosen = compiler();
  if (!chosen.nvrtc)
    fail(ErrorKind::compile, "the kernel '{}' is not embedded, and cannot be compiled: {}", request.key,
         chosen.problem);
  // A kernel that the embedded architecture has must compile, whatever the cap.
  const Architecture target =
      request.file.starts_with("hopper/") ? hopper : Architecture{std::max(chosen.target.number, architecture_)};
  return chosen.nvrtc->compile(request.key, source_of(request), target,
                               target.number / 10 == gpu_ / 10 ? Output::cubin : Output::ptx);
}

std::string Images::describe_embedded() const { return embedded_ ? to_string(*embedded_) : embedded_problem_; }

std::string Images::describe_compiler() const {
  const Compiler& chosen = compiler();
  if (!chosen.nvrtc) return chosen.problem;
  return format("{} by NVRTC {}, {}", chosen.target, chosen.nvrtc->version(), chosen.nvrtc->path());
}

std::string source_of(const gpu::ProgramRequest& request) {
  return request.definitions + gpu::expanded_source("dialect/cuda.h") + gpu::expanded_source(request.file);
}

}  // namespace numcore::cuda
