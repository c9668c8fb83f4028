"""The stages of reading LaTeX: tokens and macros, layout, grammar, names, meaning."""
