// Exact values. A position game tells its costs and weights only as they are asked for, so no scale
// can make them all whole beforehand. A small whole number is held inline, and any other is
// Python's.
#pragma once
#include <nanobind/nanobind.h>

#include <cmath>
#include <cstdint>
#include <utility>

namespace fewest::graph {
namespace nb = nanobind;

class Number {
 public:
  Number(std::int64_t small = 0) : bits_(2 * small + 1) {}
  static Number infinity() { return kInfinite; }

  explicit Number(nb::handle number) {
    int overflow = 1;
    std::int64_t value = 0;
    if (PyLong_Check(number.ptr())) value = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
    if (PyFloat_Check(number.ptr())) bits_ = infinity().bits_;  // the only float among values
    else if (!overflow && fits(value)) bits_ = 2 * value + 1;
    else bits_ = reinterpret_cast<std::intptr_t>(number.inc_ref().ptr());
  }

  Number(const Number& other) : bits_(other.bits_) {
    if (!is_inline()) boxed().inc_ref();
  }
  Number(Number&& other) noexcept : bits_(std::exchange(other.bits_, 1)) {}
  Number& operator=(Number other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Number() {
    if (!is_inline()) boxed().dec_ref();
  }

  bool is_infinite() const { return bits_ == 2 * kInfinite + 1; }

  nb::object to_python() const {
    if (is_infinite()) return nb::float_(HUGE_VAL);
    return is_inline() ? nb::int_(small()) : nb::borrow(boxed());
  }

  double approximate() const {
    return is_inline() ? static_cast<double>(small()) : static_cast<double>(nb::float_(boxed()));
  }

  Number quarter() const {
    return is_inline() ? small() / 4 : Number(to_python().floor_div(nb::int_(4)));
  }

  friend Number operator+(const Number& a, const Number& b) {
    if (are_inline(a, b) && fits(a.small() + b.small())) return a.small() + b.small();
    return a.is_infinite() || b.is_infinite() ? infinity() : a.add_in_python(b);
  }

  // `b` is finite.
  friend Number operator-(const Number& a, const Number& b) {
    if (a.is_infinite()) return a;
    if (are_inline(a, b) && fits(a.small() - b.small())) return a.small() - b.small();
    return Number(a.to_python() - b.to_python());
  }

  // Both are finite.
  friend Number operator*(const Number& a, const Number& b) {
    std::int64_t product;
    if (are_inline(a, b) && !__builtin_mul_overflow(a.small(), b.small(), &product) &&
        fits(product))
      return product;
    return Number(a.to_python() * b.to_python());
  }

  friend bool operator<(const Number& a, const Number& b) {
    return are_inline(a, b) ? a.bits_ < b.bits_ : a.is_less_in_python(b);
  }
  friend bool operator>=(const Number& a, const Number& b) { return !(a < b); }
  friend bool operator==(const Number& a, const Number& b) { return !(a < b) && !(b < a); }

 private:
  static constexpr std::int64_t kInfinite = std::int64_t{1} << 61;

  static bool fits(std::int64_t value) { return -kInfinite / 2 < value && value < kInfinite / 2; }
  static bool are_inline(const Number& a, const Number& b) { return a.bits_ & b.bits_ & 1; }
  bool is_inline() const { return bits_ & 1; }
  std::int64_t small() const { return bits_ >> 1; }
  nb::handle boxed() const { return reinterpret_cast<PyObject*>(bits_); }

  [[gnu::noinline]] Number add_in_python(const Number& other) const {
    return Number(to_python() + other.to_python());
  }

  [[gnu::noinline]] bool is_less_in_python(const Number& other) const {
    return to_python() < other.to_python();
  }

  std::int64_t bits_;  // odd for an inline number, and otherwise a pointer
};

// The values that are good enough. Without a smallest unit, "below" and "at most" are both needed.
struct Budget {
  Number bound;
  bool is_inclusive;

  static Budget below(const Number& value) { return {value, false}; }
  static Budget at_most(const Number& value) { return {value, !value.is_infinite()}; }

  bool admits(const Number& value) const { return is_inclusive ? bound >= value : value < bound; }
  Budget operator-(const Number& spent) const { return {bound - spent, is_inclusive}; }
  Budget but_below(const Number& value) const { return admits(value) ? below(value) : *this; }
  Budget but_at_most(const Number& value) const { return admits(value) ? at_most(value) : *this; }
};

}  // namespace fewest::graph
