// A coroutine that is resumed until it has stored into each of five cells.
#if __cplusplus >= 202002L
#include <coroutine>
#include <cstdio>

static volatile int cells[5];

struct Task {
	struct promise_type {
		Task
		get_return_object()
		{
			return {Handle::from_promise(*this)};
		}
		std::suspend_always
		initial_suspend()
		{
			return {};
		}
		std::suspend_always
		final_suspend() noexcept
		{
			return {};
		}
		void
		return_void()
		{
		}
		void
		unhandled_exception()
		{
		}
	};
	using Handle = std::coroutine_handle<promise_type>;
	Handle handle;
};

__attribute__((noinline)) static Task
fill()
{
	for (int i = 0; i < 5; i++) {
		cells[i] = i;
		co_await std::suspend_always{};
	}
}

int
main()
{
	Task task = fill();

	while (!task.handle.done())
		task.handle.resume();
	task.handle.destroy();
	std::printf("%p\n", const_cast<int *>(cells));
}
#endif
