"""The double-hinge objective as a general quadratic programme, solved by cvxopt."""

import numpy as np
from scipy import sparse

from sulearn.arrays import Vector
from sulearn.errors import FitError, UnusableDataError
from sulearn.su.solvers.objective import Objective

MAX_VARIABLES = 4000
_TOLERANCE = 1e-7  # A tenth of cvxopt's default, so that it can check another solver to 1e-6.
_OPTIONS = {"reltol": _TOLERANCE, "abstol": _TOLERANCE / 10, "show_progress": False}


def reference_qp(objective: Objective) -> tuple[sparse.sparray, Vector, sparse.sparray, Vector]:
    """Return P, q, G and h, to minimise x'Px / 2 + q·x subject to Gx ≤ h.

    Here x = (w, s), with a slack s ≥ max(0, (1 + z) / 2, z) for each unlabeled row.
    """
    design, linear, alpha = objective
    n = design.n_rows
    phi = sparse.hstack([sparse.csr_array(design.features), np.ones((n, 1))])
    slack = -sparse.eye_array(n)
    P = sparse.diags_array(np.r_[np.full(design.n_weights, alpha), np.zeros(n)], format="csc")
    G = sparse.block_array([[None, slack], [phi / 2, slack], [phi, slack]], format="csc")
    return P, np.r_[linear, np.full(n, 1 / n)], G, np.repeat([0.0, -0.5, 0.0], n)


def solve_reference_qp(objective: Objective) -> Vector:
    """Return the weights that dense cvxopt finds."""
    from cvxopt import matrix, solvers

    design = objective.design
    if design.n_rows + design.n_weights > MAX_VARIABLES:
        raise UnusableDataError(
            f"solver='cvxopt' takes at most {MAX_VARIABLES} unlabeled rows and weights together, "
            f"not {design.n_rows + design.n_weights}. Use solver='auto'."
        )
    P, q, G, h = reference_qp(objective)
    advice = "Scale the features, raise alpha, or use solver='auto'."
    try:
        result = solvers.qp(*map(matrix, (P.toarray(), q, G.toarray(), h)), options=_OPTIONS)
    except (ArithmeticError, ValueError) as error:
        raise FitError(f"cvxopt broke down ({error}). {advice}") from error
    x = np.ravel(result["x"])
    # cvxopt's test of feasibility is absolute, which rounding defeats when the slacks are huge.
    errors = (
        result["gap"] / max(1, abs(result["primal objective"])),
        result["primal infeasibility"] / max(1, np.abs(x).max()),
        result["dual infeasibility"],
    )
    if result["status"] != "optimal" and not np.max(errors) <= _TOLERANCE:
        raise FitError(f"cvxopt did not converge: its status is {result['status']!r}. {advice}")
    return x[: design.n_weights]
