// Box<int>::put runs once from here and once from the other file.
#include "shapes.h"

int
main()
{
	shapes::Box<int> whole;
	shapes::Box<double> real;

	whole.put(1);
	real.put(2);
	shapes::fill_elsewhere();
}
