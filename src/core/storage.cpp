#include "core/storage.hpp"

#include <exception>

namespace numcore {

Storage::Storage(Allocator& allocator, std::size_t size)
    : device_(allocator.device()), allocator_(&allocator), tracker_(allocator.tracker()) {
  if (size == 0) return;
  block_ = allocator.allocate(size, history_.usage);
  if (device_ == Device() && !history_.usage.empty()) history_.in_flight = true;
}

Storage::~Storage() {
  if (history_.shared) tracker_->forget(*this);
  if (allocator_ != nullptr) {
    if (block_.size > 0) allocator_->free(block_, std::move(history_.usage));
    return;
  }
  try {
    if (tracker_ != nullptr) tracker_->finish(*this);
  } catch (const std::exception&) {
    // After fork, during exit or on a lost device, there is no work to wait for.
  }
  if (deleter_) deleter_();
}

}  // namespace numcore
