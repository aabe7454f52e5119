#include "eval.hpp"

#include <filesystem>
#include <ostream>

#include "files.hpp"
#include "json.hpp"
#include "numcore/create.hpp"
#include "numcore/io.hpp"
#include "numcore/print.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

void flatten(const Value& value, List& results) {
  const auto* items = value.get_if<List>();
  if (items == nullptr) return results.push_back(value);
  for (const Value& item : *items) flatten(item, results);
}

/// Returns only once the device has finished, so that nothing is written for an expression that fails late.
List evaluate(JobRunner& runner, const Job& job) {
  List results;
  runner.run(job, [&](const Evaluation& evaluation) { flatten(evaluation(), results); });
  return results;
}

/// Refuses what cannot be saved, so that this is known of every result before the first is written.
Tensor to_array(const Value& result, const std::string& path) {
  if (const auto* x = result.get_if<Tensor>()) {
    if (!path.ends_with(".npy") || (x->dtype() != bf16 && x->dtype() != f8e4m3 && x->dtype() != f8e5m2)) return *x;
    fail(ErrorKind::dtype, "a .npy file cannot hold ", describe(result),
         "; save astype(..., 'f32'), which loses nothing");
  }
  const auto* number = result.get_if<Scalar>();
  if (number == nullptr) fail(ErrorKind::value, "only tensors and numbers can be saved, not ", describe(result));
  // A plain number has double precision, whatever dtype it would take beside a tensor.
  const bool inexact = is_float(number->dtype()) || is_complex(number->dtype());
  return tensor({*number}, {},
                {.dtype = inexact ? promote_types(number->dtype(), f64) : number->dtype(), .device = Device()});
}

void save(const List& results, const std::vector<std::string>& paths) {
  Tensors arrays;
  std::vector<std::string> array_paths;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].get_if<sparse::Matrix>() == nullptr) {
      arrays.push_back(to_array(results[i], paths[i]));
      array_paths.push_back(paths[i]);
    } else if (suffix_of(paths[i]) != ".mtx") {
      fail(ErrorKind::value, "only a .mtx file holds ", describe(results[i]), "; for '", paths[i],
           "', save sparse.to_dense(...)");
    }
  }
  save_named(array_paths, arrays);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (const auto* a = results[i].get_if<sparse::Matrix>()) io::save_matrix_market(paths[i], *a);
  }
}

}  // namespace

void eval(JobRunner& runner, const Job& job, const std::vector<std::string>& outputs, std::ostream& out) {
  const List results = evaluate(runner, job);
  if (outputs.empty()) {
    for (const Value& result : results) {
      const auto* x = result.get_if<Tensor>();
      const auto* a = result.get_if<sparse::Matrix>();
      out << (x != nullptr ? to_string(*x) : a != nullptr ? to_string(*a) : describe(result)) << '\n';
    }
    return;
  }
  if (outputs.size() != results.size()) {
    fail(ErrorKind::value, "each result needs one -o FILE: the expression gives ", results.size(), " for ",
         outputs.size());
  }
  save(results, outputs);
}

std::string serve_eval(JobRunner& runner, const Job& job) {
  const List results = evaluate(runner, job);
  if (!job.output.empty()) {
    std::vector<std::string> paths;
    for (std::size_t i = 0; i < results.size(); ++i) paths.push_back(text(job.output, '.', i, ".npy"));
    std::error_code reported_by_saving;
    std::filesystem::create_directories(std::filesystem::path(job.output).parent_path(), reported_by_saving);
    save(results, paths);
  }
  return json::eval_reply(results.size());
}

}  // namespace numcore::tool
