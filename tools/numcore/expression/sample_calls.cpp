#include "expression/sample_calls.hpp"

#include <algorithm>
#include <map>

#include "expression/lexer.hpp"
#include "numcore/numcore.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

using Table = std::map<std::string_view, std::string_view>;

/// By the name of a parameter. Any other takes the matrix X.
const Table usual_arguments{{"activation", "'relu'"},
                            {"alpha", "V"},
                            {"axis", "0"},
                            {"axis1", "0"},
                            {"axis2", "1"},
                            {"classes", "4"},
                            {"d", "2"},
                            {"destination", "1"},
                            {"df", "5"},
                            {"df1", "2"},
                            {"df2", "3"},
                            {"dtype", "'c64'"},
                            {"format", "'int8'"},
                            {"g", "g"},
                            {"generator", "g"},
                            {"groups", "2"},
                            {"high", "2"},
                            {"indices", "i"},
                            {"k", "2"},
                            {"labels", "i"},
                            {"lam", "1"},
                            {"low", "0"},
                            {"mask", "i > 1"},
                            {"max_rank", "2"},
                            {"mean", "V"},
                            {"n", "2"},
                            {"omega", "1"},
                            {"probs", "X[0]"},
                            {"r", "V"},
                            {"rank", "1"},
                            {"ranks", "[2, 2]"},
                            {"repeats", "2"},
                            {"reps", "2"},
                            {"s", "2"},
                            {"sections_or_indices", "2"},
                            {"seed", "0"},
                            {"semiring", "'min_plus'"},
                            {"shape", "[4, 4]"},
                            {"shift", "1"},
                            {"size", "2"},
                            {"sorted", "V"},
                            {"source", "0"},
                            {"start", "1"},
                            {"stop", "2"},
                            {"value", "1"},
                            {"widths", "[[1, 1]]"},
                            {"xs", "[V, V]"},
                            {"list", "[1]"}};

/// By the name of an operation.
const Table own_arguments{{"bincount", "V"},
                          {"clip", "X, X, X"},
                          {"dequantize", "quantize(eye(4), 'int8'), dtype=T"},
                          {"einsum", "'ij,jk', [X, X]"},
                          {"gather_matmul", "X, X[None], i * 0"},
                          {"gather_nd", "X, i[:2]"},
                          {"index_put", "X, [i], X"},
                          {"linalg.fractional_matrix_power", "X, 0.5"},
                          {"linalg.lu_solve", "linalg.lu_factor(X), X"},
                          {"linalg.solve_banded", "0, 0, V[None], X"},
                          {"nn.attention", "X, X, X"},
                          {"nn.conv1d", "X, X[None]"},
                          {"nn.conv2d", "X[None], X[None, None]"},
                          {"nn.conv_transpose1d", "X, X[:, None]"},
                          {"nn.conv_transpose2d", "X[None], X[None, None]"},
                          {"nn.instance_norm", "X[None]"},
                          {"nn.avg_pool2d", "X[None], 2"},
                          {"nn.max_pool2d", "X[None], 2"},
                          {"percentile", "X, 50"},
                          {"poly.polymul", "V, V"},
                          {"poly.polyroots", "V"},
                          {"poly.polyval", "X, V"},
                          {"put_along_axis", "X, i[None], V, 0"},
                          {"quantile", "X, 0.5"},
                          {"quantized_matmul", "X, quantize(eye(4), 'int8')"},
                          {"random.bernoulli", "g, [2], 0.5"},
                          {"random.beta", "g, [2], 1, 1, dtype=T"},
                          {"random.binomial", "g, [2], 2, 0.5"},
                          {"scatter_reduce", "X, i[None], X, 0"},
                          {"segment_matmul", "X, X[None], [0, 4]"},
                          {"sparse.from_coo", "i, i, V, [4, 4]"},
                          {"sparse.from_csr", "arange(5), i, V, [4, 4]"},
                          {"sparse.matmul_24", "X, sparse.prune_24(eye(4))"},
                          {"special.eval_legendre", "2, X"},
                          {"special.lpmv", "1, 2, X"},
                          {"special.sph_harm_y", "2, 1, X, X"},
                          {"take_along_axis", "X, i[None], 0"}};

/// A sparse matrix holds only some dtypes, and this refuses the others.
constexpr std::string_view sparse_matrix = "sparse.astype(identity, T)";

std::string argument_for(registry::Operation operation, std::string_view parameter) {
  if (operation.name().starts_with("sparse.") && (parameter == "a" || parameter == "b")) {
    const bool is_elementwise = operation.signature().ends_with("(a, b)") && !operation.name().ends_with("solve") &&
                                !operation.name().ends_with("lstsq");
    return parameter == "a" ? "S" : is_elementwise ? "full_pattern" : "V";
  }
  const auto usual = usual_arguments.find(parameter);
  return std::string(usual != usual_arguments.end() ? usual->second : "X");
}

bool mentions(std::string_view arguments, std::string_view name) {
  return std::ranges::count(tokenize(arguments), name, &Token::text) > 0;
}

std::string arguments_for(registry::Operation operation) {
  if (const auto own = own_arguments.find(operation.name()); own != own_arguments.end()) return text(own->second);
  const std::string_view signature = operation.signature();
  const std::vector<Token> tokens = tokenize(signature.substr(signature.find('(') + 1));
  std::vector<std::string> required;
  for (std::size_t i = 0; tokens[i].kind == TokenKind::name && tokens[i + 1].text != "="; i += 2) {
    required.push_back(argument_for(operation, tokens[i].text));
  }
  const std::string arguments = join(required);
  const bool has_operand = mentions(arguments, "X") || mentions(arguments, "V");
  return !has_operand && signature.find("dtype=") != std::string_view::npos ? arguments + ", dtype=T" : arguments;
}

}  // namespace

std::optional<SampleCall> sample_call(registry::Operation operation) {
  if (operation.family() == "io") return std::nullopt;
  const std::string arguments = arguments_for(operation);
  const bool is_dense = mentions(arguments, "X") || mentions(arguments, "V");
  const bool is_sparse = mentions(arguments, "S");
  return SampleCall{text(is_sparse ? text("S = ", sparse_matrix, "; ") : "", operation.name(), '(', arguments, ')'),
                    is_dense || is_sparse || mentions(arguments, "T"), is_dense};
}

Variables sample_variables(const Tensor& identity) {
  return {{"X", identity},
          {"V", diagonal(identity)},
          {"T", text(identity.dtype())},
          {"identity", sparse::from_dense(eye(4))},
          {"full_pattern", sparse::from_dense(ones({4, 4}))},
          {"i", arange(4)},
          {"g", random::Generator(0)}};
}

}  // namespace numcore::tool
