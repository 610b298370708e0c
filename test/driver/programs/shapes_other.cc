#include "shapes.h"

void
shapes::fill_elsewhere()
{
	Box<int> box;

	box.put(3);
}
