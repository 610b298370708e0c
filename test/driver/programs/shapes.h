// A template that two files instantiate, so that the linker must keep one copy.
#ifndef SHAPES_H
#define SHAPES_H

namespace shapes
{
template <typename T> struct Box {
	volatile T content;

	__attribute__((noinline)) void
	put(T value)
	{
		content = value;
	}
};

void fill_elsewhere();
} // namespace shapes

#endif
