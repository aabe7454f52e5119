#include "ops/sparse/krylov/recurrence.hpp"

#include <algorithm>
#include <cmath>

#include "ops/apply.hpp"
#include "ops/sparse/host/rows.hpp"

namespace numcore::sparse {

using Operation = Recur::Operation;

Number::Number(Recurrence& recurrence, std::uint8_t place) noexcept : recurrence_(&recurrence), place_(place) {
  ++recurrence_->shares_[place_];
}

Number::~Number() { --recurrence_->shares_[place_]; }

Number Number::with(Operation operation, const Number& other) const {
  Number result = recurrence_->new_number();
  recurrence_->compute({operation, result.place_, place_, other.place_});
  return result;
}

const Tensor& Vector::elements() const {
  if (!recurrence_->terms_.empty()) recurrence_->launch();
  return elements_;
}

void Vector::assign(const Combination& value) const { recurrence_->combine(elements_, value); }
void Vector::operator+=(const Combination& change) const { assign(*this + change); }
void Vector::operator-=(const Combination& change) const { assign(*this - change); }
Number Vector::dot(const Vector& other) const { return recurrence_->dot(elements_, other.elements_); }

Combination::Combination(const Vector& x) : Combination(x.recurrence_->one(), x) {}

Combination Combination::joined(const Combination& other, bool is_negated) && {
  for (const Term& term : other.terms_) terms_.push_back({term.factor, term.vector, term.is_negated != is_negated});
  return std::move(*this);
}

Recurrence::Recurrence(const Tensor& model, double goal) : parts_(Recur::parts_for(model.size())) {
  std::vector<double> numbers(Recur::registers + Recur::most_products * parts_);
  numbers[residual_place] = 1;
  numbers[goal_place] = goal;
  numbers[one_place] = 1;
  numbers[negligible_place] = 4 * std::sqrt(epsilon_of(model.dtype()));
  state_ = vector_on(model.device(), model.dtype(), numbers);
  next_state_ = new_tensor("sparse", state_.shape(), model.dtype(), model.device());
}

void Recurrence::count_iteration() { compute({Operation::add, iterations_place, iterations_place, one_place}); }

void Recurrence::observe(const Number& squares) {
  compute({Operation::root, residual_place, squares.place_, squares.place_});
  compute({Operation::at_most, halted_place, residual_place, goal_place});
}

void Recurrence::halt_if_at_most(const Number& a, const Number& b) {
  compute({Operation::at_most, halted_place, a.place_, b.place_});
}

Recurrence::Status Recurrence::look() {
  launch();
  const auto numbers = elements_of<Complex>(state_(slice(0, int{goal_place})));
  // Counting afresh keeps the count exact in single precision.
  compute({Operation::copy, iterations_place, zero_place, zero_place});
  return {.has_halted = numbers[halted_place] != 0.0,
          .iterations = static_cast<std::int64_t>(numbers[iterations_place].real()),
          .residual = numbers[residual_place].real()};
}

/// A gathered term may still read a register that is free again. It does so in time, since a step that comes after a
/// term starts another launch.
Number Recurrence::new_number() {
  const auto free = std::ranges::find(shares_.begin() + fixed_places, shares_.end(), 0);
  if (free == shares_.end()) fail(ErrorKind::unsupported, "sparse: a solver holds too many numbers");
  return {*this, static_cast<std::uint8_t>(free - shares_.begin())};
}

void Recurrence::compute(Recur::Step step) {
  if (!vectors_.empty() || steps_.size() == Recur::most_steps) launch();
  steps_.push_back(step);
}

void Recurrence::combine(const Tensor& target, const Combination& value) {
  std::size_t vectors = vectors_.size() + vectors_lacking(target);
  for (const Combination::Term& term : value.terms_) vectors += vectors_lacking(term.vector);
  if (!products_.empty() || vectors > Recur::most_vectors || terms_.size() + value.terms_.size() > Recur::most_terms) {
    launch();
  }
  for (const auto& [factor, vector, is_negated] : value.terms_) {
    terms_.push_back({slot_of(vector), factor.place_, is_negated, Recur::Term::none});
  }
  terms_.back().target = slot_of(target);
}

Number Recurrence::dot(const Tensor& left, const Tensor& right) {
  const std::size_t vectors = vectors_.size() + vectors_lacking(left) + vectors_lacking(right);
  if (products_.size() == Recur::most_products || vectors > Recur::most_vectors) launch();
  Number total = new_number();
  totals_.push_back({Operation::total, total.place_, static_cast<std::uint8_t>(products_.size()), 0});
  products_.push_back({slot_of(left), slot_of(right)});
  return total;
}

std::size_t Recurrence::vectors_lacking(const Tensor& x) const {
  return std::ranges::any_of(vectors_, [&](const Tensor& known) { return known.shares_storage(x); }) ? 0 : 1;
}

std::uint8_t Recurrence::slot_of(const Tensor& x) {
  const auto slot =
      std::ranges::find_if(vectors_, [&](const Tensor& known) { return known.shares_storage(x); }) - vectors_.begin();
  if (slot == std::ssize(vectors_)) vectors_.push_back(x);
  return static_cast<std::uint8_t>(slot);
}

void Recurrence::launch() {
  if (steps_.empty() && vectors_.empty()) return;
  std::array<const Tensor*, Recur::most_vectors> vectors{};
  std::ranges::transform(vectors_, vectors.begin(), [](const Tensor& x) { return &x; });
  apply(Recur{steps_, terms_, products_, vectors, parts_, state_, next_state_});
  std::swap(state_, next_state_);
  steps_ = totals_;
  totals_.clear();
  terms_.clear();
  products_.clear();
  vectors_.clear();
}

}  // namespace numcore::sparse
