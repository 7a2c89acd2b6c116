"""The method of Bao, Niu and Sugiyama (2018): its solvers, priors and estimators."""
