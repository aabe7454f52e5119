// Matching rows to columns, after Hopcroft and Karp (1973). Each phase layers the rows by their distance from those
// that are unmatched, and then follows the layers to free columns. A path may be as long as the matrix, so nothing
// recurses.

#include "ops/sparse/host/structure.hpp"

namespace numcore::sparse {
namespace {

class Matching {
 public:
  explicit Matching(const Graph& a) : a_(a), owners_(a.width, none), unmatched_(identity_order(a.height())) {}

  Index complete() {
    for (bool has_grown = true; has_grown;) {
      layer();
      cursors_ = a_.pointers;
      has_grown = std::erase_if(unmatched_, [this](Index row) { return augment_from(row); }) > 0;
    }
    return a_.height() - std::ssize(unmatched_);
  }

 private:
  void layer() {
    depths_.assign(a_.height(), none);
    Indices queue = unmatched_;
    for (const Index row : queue) depths_[row] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const Index row = queue[next];
      for (const Index column : a_[row]) {
        const Index owner = owners_[column];
        if (owner == none || depths_[owner] != none) continue;
        depths_[owner] = depths_[row] + 1;
        queue.push_back(owner);
      }
    }
  }

  /// No entry is tried twice in a phase. A row on the path has just tried the one before its cursor.
  bool augment_from(Index start) {
    path_.assign(1, start);
    while (!path_.empty()) {
      const Index row = path_.back();
      if (cursors_[row] == a_.pointers[row + 1]) {
        path_.pop_back();
        continue;
      }
      const Index owner = owners_[a_.items[cursors_[row]++]];
      if (owner == none) {
        for (const Index member : path_) owners_[a_.items[cursors_[member] - 1]] = member;
        return true;
      }
      if (depths_[owner] == depths_[row] + 1) path_.push_back(owner);
    }
    return false;
  }

  const Graph& a_;
  Indices owners_;  ///< The row of each column.
  Indices unmatched_;
  Indices depths_;
  Indices cursors_;
  Indices path_;
};

}  // namespace

Index largest_matching(const Graph& a) { return Matching(a).complete(); }

}  // namespace numcore::sparse
