// gpu::Graph as a CUDA graph. It is built node by node: capturing a stream would also take in other threads' work.

#include <cstddef>
#include <type_traits>
#include <vector>

#include "backend/cuda/driver.hpp"

namespace numcore::cuda {
namespace {

using NodeParameters = CUDA_KERNEL_NODE_PARAMS_v2;

// The layout and the signatures that the two _v2 symbols have in every driver.
static_assert(sizeof(NodeParameters) == 72 && offsetof(NodeParameters, kernelParams) == 40);
static_assert(
    std::is_same_v<decltype(Api::cuGraphAddKernelNode_v2),
                   CUresult (*)(CUgraphNode*, CUgraph, const CUgraphNode*, std::size_t, const NodeParameters*)>);
static_assert(std::is_same_v<decltype(Api::cuGraphExecKernelNodeSetParams_v2),
                             CUresult (*)(CUgraphExec, CUgraphNode, const NodeParameters*)>);

/// Calls `use` with a launch as the parameters of a node. The driver copies what they point to.
template <class Use>
void as_node(const gpu::KeptLaunch& launch, const Use& use) {
  const auto& program = static_cast<const CudaProgram&>(*launch.program);
  void* block = const_cast<std::byte*>(launch.parameters.data());  // The driver only reads it.
  NodeParameters node{};
  node.func = program.function;
  node.gridDimX = launch.groups;
  node.blockDimX = launch.threads;
  node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
  node.sharedMemBytes = program.shared_bytes;
  node.kernelParams = &block;
  use(node);
}

class CudaGraph final : public gpu::Graph {
 public:
  explicit CudaGraph(const CudaDriver& driver) : api_(api()), driver_(driver) {
    const CurrentContext current(driver_.context());
    api_.check(api_.cuGraphCreate(&graph_, 0), "cuGraphCreate");
  }

  // The driver frees a graph that is running once it has ended.
  ~CudaGraph() override {
    clean_up_in(driver_.context(), [&](const Api& cuda) {
      if (executable_ != nullptr) cuda.cuGraphExecDestroy(executable_);
      cuda.cuGraphDestroy(graph_);
    });
  }

  CudaGraph(const CudaGraph&) = delete;
  CudaGraph& operator=(const CudaGraph&) = delete;

  void add(const gpu::KeptLaunch& launch, std::span<const std::uint32_t> after) override {
    std::vector<CUgraphNode> earlier;
    earlier.reserve(after.size());
    for (const std::uint32_t position : after) earlier.push_back(nodes_[position]);
    const CurrentContext current(driver_.context());
    as_node(launch, [&](const NodeParameters& node) {
      api_.check(api_.cuGraphAddKernelNode_v2(&nodes_.emplace_back(), graph_,
                                              earlier.empty() ? nullptr : earlier.data(), earlier.size(), &node),
                 "cuGraphAddKernelNode");
    });
  }

  void complete() override {
    const CurrentContext current(driver_.context());
    CUgraphExec executable = nullptr;
    api_.check(api_.cuGraphInstantiateWithFlags(&executable, graph_, 0), "cuGraphInstantiate");
    executable_ = executable;
  }

  void replace(std::size_t position, const gpu::KeptLaunch& launch) override {
    const CurrentContext current(driver_.context());
    as_node(launch, [&](const NodeParameters& node) {
      api_.check(api_.cuGraphExecKernelNodeSetParams_v2(executable_, nodes_[position], &node),
                 "cuGraphExecKernelNodeSetParams");
    });
  }

  void launch() override {
    const CurrentContext current(driver_.context());
    api_.check(api_.cuGraphLaunch(executable_, driver_.stream()), "cuGraphLaunch");
  }

 private:
  const Api& api_;
  const CudaDriver& driver_;
  CUgraph graph_ = nullptr;  ///< Kept, since its nodes name those of the executable graph.
  std::vector<CUgraphNode> nodes_;
  CUgraphExec executable_ = nullptr;
};

}  // namespace

std::unique_ptr<gpu::Graph> CudaDriver::new_graph() {
  return api_.has_graphs ? std::make_unique<CudaGraph>(*this) : nullptr;
}

}  // namespace numcore::cuda
