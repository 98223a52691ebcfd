// Zeroed memory that starts on a page boundary, in huge pages where the system grants them.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <utility>

namespace fewest {

template <class T>
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t count) : count_(count) {
    void* start = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    data_ = static_cast<T*>(start);
#ifdef MADV_HUGEPAGE
    madvise(start, bytes(), MADV_HUGEPAGE);
#endif
  }
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(count_, other.count_);
    return *this;
  }
  ~Pages() {
    if (data_) munmap(data_, bytes());
  }

  T* data() const { return data_; }
  std::size_t size() const { return count_; }
  std::size_t bytes() const { return count_ * sizeof(T); }
  T& operator[](std::size_t i) const { return data_[i]; }

 private:
  T* data_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace fewest
