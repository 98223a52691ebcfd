// Recursion on the heap: a game may last for thousands of guesses, and its methods must be called
// on the thread that asked, whose stack is small. `co_await` makes a recursive call.
#pragma once
#include <coroutine>
#include <exception>
#include <utility>
#include <vector>

namespace fewest::graph {

template <class Result>
class [[nodiscard]] Recursion {
 public:
  struct promise_type;
  using Call = std::coroutine_handle<promise_type>;

  struct promise_type {
    Result result;
    Call callee;  // which it waits for
    std::exception_ptr error;

    Recursion get_return_object() { return Recursion(Call::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_value(Result value) { result = std::move(value); }
    void unhandled_exception() { error = std::current_exception(); }
  };

  bool await_ready() const { return false; }
  void await_suspend(Call caller) { caller.promise().callee = call_; }
  Result await_resume() {
    Result result = std::move(call_.promise().result);
    call_.destroy();
    return result;
  }

  // An exception passes by the callers, and only their destructors run.
  Result run() && {
    struct Stack : std::vector<Call> {
      ~Stack() {
        for (; !this->empty(); this->pop_back()) this->back().destroy();
      }
    } stack;
    stack.push_back(call_);
    for (;;) {
      const Call call = stack.back();
      call.resume();
      if (call.promise().error) std::rethrow_exception(call.promise().error);
      if (!call.done()) stack.push_back(call.promise().callee);
      else if (stack.size() > 1) stack.pop_back();
      else return std::move(call.promise().result);
    }
  }

 private:
  explicit Recursion(Call call) : call_(call) {}

  Call call_;
};

}  // namespace fewest::graph
