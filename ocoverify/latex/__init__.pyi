from .chains import find_blocks as find_blocks
from .chains import read_chains as read_chains
from .chains import read_latex as read_latex
