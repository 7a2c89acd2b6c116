"""The double-hinge solver against two general QP solvers, at the paper's size.

Each rival gets the reference QP ready made, and PIQP is timed with the faster of its two back
ends. Our time includes building the objective. "Gap" is our objective minus cvxopt's, relative.
"""

from functools import partial

import numpy as np
import piqp
from harness import DATASETS, PAPER_SETTING, draw_task, geometric_mean, timed

from sulearn.arrays import Vector
from sulearn.su.losses import double_hinge
from sulearn.su.solvers.minimise import minimise_risk, su_objective
from sulearn.su.solvers.objective import Objective
from sulearn.su.solvers.reference_qp import reference_qp, solve_reference_qp
from sulearn.su.tuned import PAPER_ALPHAS


def time_piqp(objective: Objective) -> tuple[float, Vector | None]:
    """Return PIQP's time and weights, or None for the weights if it did not converge."""
    P, q, G, h = reference_qp(objective)
    n_weights, n_rows = objective.design.n_weights, objective.design.n_rows
    # PIQP handles s ≥ 0 faster as a bound than as rows of G.
    bounds = np.r_[np.full(n_weights, -np.inf), np.zeros(n_rows)]
    G, h = G[n_rows:], h[n_rows:]

    def solve(backend: type, P: object, G: object) -> Vector | None:
        solver = backend()
        # With its defaults PIQP takes the huge optimum at a small alpha for an unbounded problem.
        solver.settings.eps_primal_inf = solver.settings.eps_dual_inf = 1e-14
        solver.setup(P=P, c=q, G=G, h_u=h, x_l=bounds)
        return solver.result.x[:n_weights].copy() if solver.solve() == piqp.PIQP_SOLVED else None

    runs = [
        timed(partial(solve, piqp.SparseSolver, P, G), repeats=3),
        timed(partial(solve, piqp.DenseSolver, P.toarray("F"), G.toarray("F"))),
    ]
    return min(runs, key=lambda run: (run[1] is None, run[0]))


def main() -> None:
    print("data set   alpha  ours ms  PIQP ms  cvxopt ms       gap  gap to PIQP")
    times, gaps = [], []
    for dataset in DATASETS:
        rows, prior = draw_task(dataset).rows, PAPER_SETTING.prior
        for alpha in PAPER_ALPHAS:
            objective = su_objective(*rows, prior, alpha)
            fit = partial(minimise_risk, *rows, prior, "double_hinge", alpha)
            runs = [
                timed(fit, repeats=3),
                time_piqp(objective),
                timed(partial(solve_reference_qp, objective)),
            ]
            ours, by_piqp, by_cvxopt = (
                np.nan if weights is None else objective.value(weights, double_hinge)
                for _, weights in runs
            )
            times.append([seconds for seconds, _ in runs])
            gaps.append((ours - by_cvxopt) / abs(by_cvxopt))
            milliseconds = "".join(f"{1000 * seconds:9.1f}" for seconds in times[-1])
            print(
                f"{dataset:9} {alpha:6.0e}{milliseconds} {gaps[-1]:11.1e} "
                f"{(ours - by_piqp) / abs(by_piqp):12.1e}",
                flush=True,
            )
    ours, by_piqp, by_cvxopt = map(geometric_mean, np.transpose(times))
    print(f"\nGeometric mean of our time: {1000 * ours:.1f} ms")
    print(f"Speed-up over PIQP: {by_piqp / ours:.1f}")
    print(f"Speed-up over dense cvxopt: {by_cvxopt / ours:.0f}")
    print(f"Largest relative difference from cvxopt's objective: {np.abs(gaps).max():.1e}")


if __name__ == "__main__":
    main()
