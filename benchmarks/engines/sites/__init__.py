"""The engines of the bench, by name."""

from .docsify import Docsify
from .hexo import Hexo
from .machina import Machina
from .oscar import Oscar
from .wordpress import ChineseWordPress, WordPress

ENGINES = {kind.name: kind() for kind in (Machina, Oscar, WordPress, ChineseWordPress, Hexo, Docsify)}
