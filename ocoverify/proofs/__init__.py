"""The statements of the two lectures, one topic a file."""

# The order in which topics are listed. Any other file here comes after them.
ORDER = (
    *("projections", "gradient_descent", "stochastic_descent", "mirror_maps", "mirror_descent", "hedge"),
    *("regularized_leader", "lazy_descent", "curvature", "newton_steps"),
    *("parameter_free_limits", "coin_betting", "length_and_direction", "vector_betting"),
    *("unconstrained_lower_bounds", "lower_bounds", "changing_comparators", "dynamic_ensemble"),
    *("dyadic_intervals", "adaptive_ensemble"),
    *("statistical_risk", "adaptive_steps", "amsgrad", "adam", "nonconvex", "pac_bayes", "smoothness"),
)
