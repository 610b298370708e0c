/* Each OpenMP thread, or with -DMPI each rank, makes 1000 stores. */
#ifdef MPI
#include <mpi.h>
#endif

#include "../../lib/programs/work.h"

static WORKER(share_work);

int
main(int argc, char **argv)
{
#ifdef MPI
	MPI_Init(&argc, &argv);
	share_work(1000);
	return MPI_Finalize();
#else
#pragma omp parallel num_threads(3)
	share_work(1000);
#endif
}
