// Zeroed memory that starts on a page boundary, in huge pages where the system grants them.
#pragma once

#ifdef _WIN32
#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <sys/mman.h>
#endif

#include <cstddef>
#include <new>
#include <utility>

namespace fewest {

#ifdef _WIN32
inline void* map_pages(std::size_t bytes) {
  return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

inline void unmap_pages(void* start, std::size_t) { VirtualFree(start, 0, MEM_RELEASE); }
#else
inline void* map_pages(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (start == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return start;
}

inline void unmap_pages(void* start, std::size_t bytes) { munmap(start, bytes); }
#endif

template <class T>
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t count) : count_(count) {
    data_ = static_cast<T*>(map_pages(bytes()));
    if (!data_) throw std::bad_alloc();
  }
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(count_, other.count_);
    return *this;
  }
  ~Pages() {
    if (data_) unmap_pages(data_, bytes());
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
