"""The search behind `attack`: several methods that take turns and share their best sequences."""
