"""General facts, proved once for other proofs to cite."""
