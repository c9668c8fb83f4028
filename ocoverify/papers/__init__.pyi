from .paper import Paper as Paper
from .paper import derive_file as derive_file
