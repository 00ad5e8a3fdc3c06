// The engines for a homogeneous lattice without memory or redrawn moves. They give the same counts,
// and each refers to the tables.
#pragma once

#include "simulate/engine.hpp"
#include "simulate/lattice/boundary_distances.hpp"
#include "simulate/lattice/cell_table.hpp"

namespace sojourn::simulate {

/// One walker at a time, by Lattice::attempt(). It defines the results that the others must match.
Engine scalar_engine(const StepTables& tables);

/// One byte for each walker and distance. The kernel must not be the scalar one.
Engine byte_engine(const StepTables& tables, std::vector<BoundaryDistance> distances,
                   Kernel kernel);

/// One table lookup for each step or pair of steps. The kernel must not be the scalar one.
Engine cell_engine(const StepTables& tables, CellTable planned, Kernel kernel);

}  // namespace sojourn::simulate
