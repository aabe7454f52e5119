// <numcore/eigen.hpp>.

#include "numcore/eigen.hpp"

#include "support/support.hpp"

namespace numcore::test {
namespace {

Tensor counting_on_host(const Shape& shape) { return counting(shape).to("cpu"); }

TEST_CASE("a map reads and writes a tensor through any positive strides") {
  const Tensor x = counting_on_host({4, 6});
  auto map = eigen::as_matrix<float>(transpose(x(slice(1, 3), slice(0, 6, 2))));
  CHECK(map == Eigen::MatrixXf{{6, 12}, {8, 14}, {10, 16}});
  map(2, 1) = -1;
  CHECK(x(2, 4).item<float>() == -1);

  eigen::as_vector<float>(x(0)) = eigen::as_vector<float>(x(3));
  CHECK(x(0, 5).item<float>() == 23);
  CHECK(eigen::as_vector<float>(x(slice(1, 4), 1)) == Eigen::Vector3f(7, 13, 19));
  CHECK_ERROR(value, "zero or negative", eigen::as_matrix<float>(broadcast_to(x(1), {2, 6})));
  CHECK(eigen::as_matrix<float>(x(slice(0, 0))).size() == 0);
}

TEST_CASE("a map keeps a temporary tensor alive") {
  const auto map = eigen::as_vector<float>(counting_on_host({3}) + 1);
  const Tensor same_size = zeros({3}, {.device = "cpu"});
  CHECK(map.sum() == 6);
}

TEST_CASE("a tensor shares the elements of a matrix, block or array") {
  Eigen::MatrixXd matrix{{1, 2, 3}, {4, 5, 6}};
  CHECK(content(eigen::as_tensor(matrix)) == Content{f64, {2, 3}, {1, 2, 3, 4, 5, 6}});
  CHECK(content(eigen::as_tensor(matrix.transpose())) == Content{f64, {3, 2}, {1, 4, 2, 5, 3, 6}});
  CHECK(content(eigen::as_tensor(matrix.row(1))) == Content{f64, {3}, {4, 5, 6}});
  eigen::as_tensor(matrix.block(0, 1, 2, 2)) += 10;
  CHECK(matrix == Eigen::MatrixXd{{1, 12, 13}, {4, 15, 16}});
  static_assert(!eigen::Writable<const Eigen::MatrixXd>);

  const double* elements = matrix.data();
  CHECK(data_pointer<double>(eigen::as_tensor(std::move(matrix))) == elements);
  CHECK(content(eigen::as_tensor(Eigen::Array3i(1, 2, 3))) == Content{i32, {3}, {1, 2, 3}});
  CHECK(content(eigen::to_tensor(2 * Eigen::Matrix2f::Identity())) == Content{f32, {2, 2}, {2, 0, 0, 2}});
  CHECK(eigen::as_tensor(Eigen::MatrixXf(0, 3)).shape() == Shape{0, 3});
}

TEST_CASE("a tensor that Eigen cannot map is a clear error") {
  const Tensor x = counting_on_host({2, 3});
  CHECK_ERROR(dtype, "f32, not f64", eigen::as_matrix<double>(x));
  CHECK_ERROR(shape, "rank must be 1", eigen::as_vector<float>(x));
  CHECK_ERROR(value, "negative strides", eigen::as_matrix<float>(flip(x, 1)));
  if (current_device() != Device()) CHECK_ERROR(device, "to(\"cpu\")", eigen::as_matrix<float>(counting({2, 3})));
}

}  // namespace
}  // namespace numcore::test
